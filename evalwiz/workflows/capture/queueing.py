"""Queueing candidates once each, and taking them off the queue."""

from dataclasses import replace
from typing import Literal

from evalwiz.model.candidate import Candidate
from evalwiz.store.project import Project
from evalwiz.store.queue import read_queue, write_queue
from evalwiz.store.stored import golden_records
from evalwiz.store.writing import locked

Standing = Literal["queued", "waiting", "discarded", "done"]
"""`queued` just now; `waiting` since earlier; `done` if it is a case already."""
Standings = list[tuple[Candidate, Standing]]


def enqueue(project: Project, candidates: list[Candidate]) -> Standings:
    """Queue those that are new. One that is known is given back as the queue has it."""
    found: Standings = []
    with locked(project):
        golden, queue = golden_records(project), {c.id: c for c in read_queue(project)}
        owner = {member: candidate.id for candidate in queue.values() for member in candidate.ids}
        for candidate in candidates:
            known = next((queue[owner[id]] for id in candidate.ids if id in owner), None)
            if case_id := next((id for id in candidate.ids if id in golden), None):
                found.append((replace(candidate, id=case_id), "done"))
            elif known is None:
                queue[candidate.id] = candidate
                found.append((candidate, "queued"))
            else:
                every = dict.fromkeys([*known.repeats, *candidate.ids])
                repeats = [id for id in every if id != known.id]
                queue[known.id] = known = replace(known, repeats=repeats)
                found.append((known if known.status == "waiting" else candidate, known.status))
        write_queue(project, list(queue.values()))
    return found


def waiting(project: Project) -> list[Candidate]:
    """The most repeated first. One whose golden case was stored before a kill is not waiting."""
    golden = golden_records(project)
    queue = [candidate for candidate in read_queue(project) if candidate.status == "waiting"]
    queue = [candidate for candidate in queue if golden.keys().isdisjoint(candidate.ids)]
    return sorted(queue, key=lambda candidate: -len(candidate.repeats))


def settle(project: Project, candidate_id: str, status: Literal["discarded", "done"]) -> None:
    """Take a candidate off the queue, leaving a mark where the golden set will not show it."""
    with locked(project):
        queue = read_queue(project)
        settled = next((c for c in queue if candidate_id in c.ids), Candidate(candidate_id))
        rest = [candidate for candidate in queue if candidate is not settled]
        if settled.repeats or candidate_id not in golden_records(project):
            rest.append(Candidate(settled.id, repeats=settled.repeats, status=status))
        write_queue(project, rest)
