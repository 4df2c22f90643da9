"""Deciding whether a record may be stored, and in what form."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from evalwiz.base import jsontext
from evalwiz.base.jsontext import Record
from evalwiz.base.paths import get
from evalwiz.base.problems import NOWHERE, Place, Problem, errors, warning
from evalwiz.base.spelling import nearest
from evalwiz.base.text import listed
from evalwiz.base.times import utc_time
from evalwiz.lint import faults
from evalwiz.model.case import CHECKS_PATH, Case, Kind, kind_of
from evalwiz.model.own_fields import IF_YOUR_OWN, meant, nearest_field, own_fields, parts_of
from evalwiz.model.tidy import tidy
from evalwiz.model.tool import Tool
from evalwiz.model.validation import read_case
from evalwiz.store.project import TEAM_SCHEMA, Project
from evalwiz.store.stored import Stored
from evalwiz.workflows.add.inference import Inference, id_stem
from evalwiz.workflows.add.known import Known
from evalwiz.workflows.add.options import Options

_UNNUMBERED = "0"
"""Stands for the id until the record is known to be valid enough to make one from."""
_LEAK_REMEDY = "take it out or, if it is made up, use --allow-secrets"


@dataclass(frozen=True)
class Validated:
    """What would become of one record."""

    record: Record
    """As it would be stored or, if it is there already, as it is stored."""
    kind: Kind = "behaviour"
    case: Case | None = None
    """None if the record is there already, or is too broken to be read."""
    problems: list[Problem] = field(default_factory=list)
    inferred: Record = field(default_factory=dict)
    is_stored: bool = False

    @property
    def refused(self) -> bool:
        return bool(errors(self.problems))


class Validator:
    def __init__(
        self, project: Project, stored: Stored, options: Options, replacing: str | None = None
    ) -> None:
        """`replacing` is the id of a stored case that the record is to take the place of."""
        self._project, self._options, self._replacing = project, options, replacing
        self.known = Known(stored, project.settings)
        self.tools = faults.ToolIndex([*project.tools, *map(Tool, options.new_tools)])
        self._inference = Inference(project, stored)

    def check(self, given: Any, place: Place = NOWHERE, kind: Kind | None = None) -> Validated:
        """Complete a record and find all that is wrong with it. This changes nothing."""
        validated = self._check(given, kind or kind_of(given), place)
        case_id = None if validated.refused else validated.record.get("id")
        return replace(validated, problems=[p.at(place, case_id) for p in validated.problems])

    def _check(self, given: Any, kind: Kind, place: Place) -> Validated:
        settings = self._project.settings
        if fault := jsontext.unstorable(given):
            return Validated({}, kind, problems=[fault])
        if not isinstance(given, dict):
            return Validated({}, kind, problems=read_case(given, kind, settings)[1])
        record = tidy(given, kind, settings)
        problems = list(self._correct(record))
        if get(given, f"{CHECKS_PATH[kind]}.tools_called") == []:
            message = 'is empty, and checks nothing; for no tool, use tools_not_called: ["*"]'
            problems.append(warning("empty-check", message, f"{CHECKS_PATH[kind]}.tools_called"))
        if self._replacing and record.setdefault("id", self._replacing) != self._replacing:
            message = "cannot change, as the baseline goes by it; add a new case, and remove this"
            problems.append(Problem("schema", message, "id"))
        twin, differing = (None, []) if self._replacing else self.known.twin(record, kind)
        if twin is not None and not differing:
            return Validated(twin, kind, is_stored=True)
        if twin is not None:
            message = (
                f"{twin.get('id')} is taken by a case that differs in {listed(differing)}; "
                "give another id, or use `evalwiz edit`"
            )
            problems.append(Problem("repeated-id", message, "id"))
        if not self._options.allow_secrets:
            problems += faults.leaks(record, _LEAK_REMEDY)
        problems += self._unheard_of_fields(record, kind)

        inferred = self._inference.fill(record, kind)
        case, malformed = read_case({"id": _UNNUMBERED} | record, kind, settings, place)
        if case is None:
            return Validated(record, kind, problems=problems + malformed)
        if "id" not in record:
            inferred.insert(0, "id")
            case_id = self.known.free_id(id_stem(case.record, kind), kind)
            case = replace(case, id=case_id, record=case.record | {"id": case_id})
        problems += self._faults(case)
        filled = {path: get(case.record, path) for path in inferred}
        return Validated(case.record, kind, case, problems, filled)

    def _correct(self, record: Record) -> Iterator[Problem]:
        """Make the corrections that come before a comparison with stored records."""
        right = self._inference.grading(record)
        if record.get("grading") == "rubric" and right != "rubric":
            record["grading"] = right
            yield warning("grading", f'there is no rubric, so it is stored as "{right}"', "grading")
        if "failure_mode" in record and isinstance(record.get("created_at"), str):
            with suppress(ValueError):  # Validation reports it.
                record["created_at"] = utc_time(record["created_at"])

    def _unheard_of_fields(self, record: Record, kind: Kind) -> Iterator[Problem]:
        for path in own_fields(record, kind):
            free_form = kind == "golden" and parts_of(path, kind)[0] == "metadata"
            if not free_form and not meant(path, kind) and path not in self.known.own_fields:
                guess = nearest(path, self.known.own_fields, edits=2) or nearest_field(path, kind)
                message = f"is not a field; the nearest is {guess}. {IF_YOUR_OWN}"
                yield Problem("unknown-field", message, path)

    def _faults(self, case: Case) -> Iterator[Problem]:
        if len(jsontext.compact(case.record).encode()) > jsontext.MAX_RECORD_BYTES:
            yield jsontext.TOO_LARGE  # What was inferred took it past the limit.
        yield from faults.contradictions(case)
        yield from faults.ungraded_expectations(case)
        if self._project.tools:
            yield from faults.unknown_tools(case, self.tools)
            for problem in faults.rejected_arguments(case, self.tools):
                yield replace(problem, severity="warning")
        elif self.tools.unknown(case):
            yield from faults.likely_typos(case, self._tools_in_use)
        if case.kind == "golden":
            from evalwiz.grading.proof import doubts

            yield from doubts(case)
        elif self._project.team_schema is not None:
            yield from _team_schema_faults(self._project.team_schema, case.record)

    @cached_property
    def _tools_in_use(self) -> faults.ToolIndex:
        return faults.ToolIndex([Tool(name) for name in self.known.tool_names])


def _team_schema_faults(schema: Any, record: Record) -> Iterator[Problem]:
    from evalwiz.base import user_schema

    try:
        for violation in user_schema.violations(schema, record):
            message = f"breaks {TEAM_SCHEMA}: {user_schema.message_of(violation)}"
            yield Problem("team-schema", message, user_schema.field_of(violation))
    except user_schema.BrokenSchema as error:
        yield Problem("team-schema", f"{TEAM_SCHEMA} is not a usable JSON Schema: {error}")
