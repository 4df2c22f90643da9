"""What a case's trials showed, in words."""

from typing import Any

from evalwiz.base.masking import mask_personal
from evalwiz.base.readable import readable
from evalwiz.base.text import excerpt, listed
from evalwiz.grading.accepted import Baseline, rate_of
from evalwiz.grading.grade import Graded
from evalwiz.grading.trials import failed_trials, last_run, trial_count


def tally(one: Graded, baseline: Baseline) -> str:
    """Such as "failed 6 of 6; was 5 of 5". Empty if there was a single trial and no rate."""
    rate, trials = rate_of(baseline.get(one.case.id, [])), trial_count(one)
    was = f"; was {rate}" if rate.trials else ""
    if trials == 1:
        return f"failed its one trial{was}" if was and one.status != "miss" else ""
    return f"failed {len(failed_trials(one))} of {trials}{was}"


def beside_accepted(one: Graded) -> list[str]:
    """What the agent did, under what it did when the gate last let it through."""
    accepted = last_run(one).get("accepted")
    if not accepted or one.no_answer:
        return []
    return [f"was: {what_it_did(accepted)}", f"now: {what_it_did(one.output)}"]


def what_it_did(output: Any) -> str:
    parts = []
    if (calls := output.get("tool_calls")) is not None:
        names = [call["name"] + " ✗" * ("error" in call) for call in calls]
        parts.append(listed(names, 4) or "no tool")
    if text := output.get("text"):
        parts.append(f'"{excerpt(readable(text[:2000]), 100)}"')
    return str(mask_personal(" → ".join(parts)))
