"""Checks to offer for the note with which a person failed an answer."""

import re
from collections.abc import Sequence

from evalwiz.grading.proposals import DENIAL, Proposal, proposals
from evalwiz.model.case import Case
from evalwiz.model.records import Output

_CLAUSE = r'(?:"[^"\n]{0,80}"|“[^”\n]{0,80}”|[.,](?=\w)|(?!\bbut\b)[^.;,\n])+'
_DEMAND = r"(?i)\b(should|must|ought|needs?|expected|has to)|^\s*(do not|don't|never)\b"


def checks_for_note(note: str, output: Output, case: Case, tools: Sequence[str]) -> list[Proposal]:
    """Each fails on the output, and makes the case stricter.

    A clause of the note is a demand ('should say "x"') or a complaint. A complaint quotes either
    what the answer has and should not, or what it lacks; the output tells which.
    """
    demands, complaints = [], []
    for clause in re.findall(_CLAUSE, note):
        if re.search(_DEMAND, clause):
            demands.append(clause)
        else:
            complaints.append(clause)
    wrong = ". ".join(complaints)
    wanted = ". ".join([*demands, _without_denials(wrong)])
    found = []
    for expected, observed in ((wanted, ""), (". ".join(demands), wrong)):
        found += proposals(expected, observed, output, tools, case.tool_results, case.prompt)
    return [one for one in dict.fromkeys(found) if _only_tightens(one, case)]


def _without_denials(text: str) -> str:
    return re.sub(rf'{DENIAL}|("[^"\n]*"|“[^”\n]*”)', lambda found: found[2] or "", text)


def _only_tightens(proposal: Proposal, case: Case) -> bool:
    """A further alternative would loosen a check, and a further cap would replace one."""
    check = proposal.check
    if check.key not in case.checks:
        return True
    is_one_item = check.shape.is_list and not isinstance(proposal.item, tuple)
    return is_one_item and proposal.item not in case.checks[check.key]
