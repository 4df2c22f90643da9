"""Queueing candidates once each, and taking them off the queue."""

from dataclasses import replace
from typing import Literal

from evalwiz.base.jsontext import Record
from evalwiz.base.paths import get
from evalwiz.model.candidate import CAPTURED_FROM, Candidate
from evalwiz.store.project import Project
from evalwiz.store.queue import read_queue, write_queue
from evalwiz.store.stored import golden_records, read_stored
from evalwiz.store.writing import locked

Standing = Literal["queued", "waiting", "discarded", "done"]
"""`queued` just now; `waiting` since earlier; `done` if it is a case already."""
Standings = list[tuple[Candidate, Standing]]


def captured(project: Project) -> dict[str, Record]:
    """The golden cases, by the id of the candidate that each came from, or else by their own."""
    golden = golden_records(project)
    return golden | {str(get(record, CAPTURED_FROM, id)): record for id, record in golden.items()}


def _current(project: Project) -> list[Candidate]:
    """The queue, less the marks of cases that have since been removed."""
    queue = read_queue(project)
    if not any(candidate.case_id for candidate in queue):
        return queue
    stored = {str(record.get("id")) for _, record in read_stored(project)}
    return [one for one in queue if not one.case_id or one.case_id in stored]


def enqueue(project: Project, candidates: list[Candidate]) -> Standings:
    """Queue those that are new. One that is known is given back as the queue has it."""
    found: Standings = []
    with locked(project):
        golden, queue = captured(project), {c.id: c for c in _current(project)}
        owner = {member: candidate.id for candidate in queue.values() for member in candidate.ids}
        for candidate in candidates:
            known = next((queue[owner[id]] for id in candidate.ids if id in owner), None)
            if case := next((golden[id] for id in candidate.ids if id in golden), None):
                found.append((replace(candidate, case_id=str(case.get("id"))), "done"))
            elif known is None:
                queue[candidate.id] = candidate
                found.append((candidate, "queued"))
            else:
                every = dict.fromkeys([*known.repeats, *candidate.ids])
                repeats = [id for id in every if id != known.id]
                if known.status == "waiting" and known.id == candidate.id:
                    known = candidate  # The trace may have grown, or have more to tell.
                queue[known.id] = known = replace(known, repeats=repeats)
                settled = replace(candidate, case_id=known.case_id)
                found.append((known if known.status == "waiting" else settled, known.status))
        write_queue(project, list(queue.values()))
    return found


def waiting(project: Project) -> list[Candidate]:
    """The most repeated first. One whose golden case was stored before a kill is not waiting."""
    golden = captured(project)
    queue = [candidate for candidate in read_queue(project) if candidate.status == "waiting"]
    queue = [candidate for candidate in queue if golden.keys().isdisjoint(candidate.ids)]
    return sorted(queue, key=lambda candidate: -len(candidate.repeats))


def settle(project: Project, candidate_id: str, case_id: str = "") -> None:
    """Take a candidate off the queue: it became this case or, with none, was discarded.

    A mark is left where the golden set will not show that.
    """
    with locked(project):
        queue = read_queue(project)
        settled = next((c for c in queue if candidate_id in c.ids), Candidate(candidate_id))
        rest = [candidate for candidate in queue if candidate is not settled]
        if settled.repeats or candidate_id not in captured(project):
            mark = Candidate(settled.id, repeats=settled.repeats, case_id=case_id)
            rest.append(replace(mark, status="done" if case_id else "discarded"))
        write_queue(project, rest)
