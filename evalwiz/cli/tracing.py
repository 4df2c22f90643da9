"""What `evalwiz trace` does with a file, a folder, a candidate's id, or no argument."""

import shlex
from dataclasses import dataclass
from pathlib import Path

from evalwiz.base.jsontext import Record
from evalwiz.base.masking import is_masked
from evalwiz.base.problems import EvalwizError
from evalwiz.base.text import counted
from evalwiz.cli import common
from evalwiz.report import traces as view
from evalwiz.report.console import say, say_json, say_problems
from evalwiz.report.progress import progress
from evalwiz.store.project import Project, short_path
from evalwiz.traces.read import read_file
from evalwiz.workflows.add.options import Options
from evalwiz.workflows.capture import mining, queueing
from evalwiz.workflows.capture.incidents import Incident, incidents, picked
from evalwiz.workflows.capture.labels import Labelling


@dataclass(frozen=True)
class Tracing:
    """Each method gives the exit code."""

    project: Project
    options: Options
    as_json: bool

    def file(self, path: Path, pick: int | None, anyway: bool) -> int:
        reading = read_file(path)
        say_problems(reading.warnings)
        found = incidents(reading.traces, path.name)
        traces = view.traces_json(reading.traces, found) if self.as_json else []
        common.on_failure_json(traces=traces, candidates=[])
        # A behaviour case needs no failure.
        if (anyway and not pick) or (self.options.kind == "behaviour" and not found):
            incident = Incident(reading.traces[-1], None, path.name)
        else:
            incident = picked(found, pick or 1, path.name)
        view.show_others(found, incident)
        flags = ["--pick", str(pick)] if pick else ["--anyway"] if anyway else []
        labelling = Labelling(incident.candidate(), self.project, incident.output, incident.masker)
        return self.candidate(labelling, [short_path(path), *flags], traces)

    def candidate(self, labelling: Labelling, arguments: list[str], traces: list[Record]) -> int:
        """Complete it with labels from stdin; else queue it, and interview if someone is there."""
        if is_masked(labelling.candidate):
            view.show_masking_note()
        if labels := common.piped_records():
            from evalwiz.workflows.capture.completing import complete

            added = complete(self.project, labelling, labels, self.options)
            keys = view.as_json(traces, [(labelling.candidate, "done")])
            return common.finish_adding(added, as_json=self.as_json, **keys)
        [(candidate, standing)] = found = queueing.enqueue(self.project, [labelling.candidate])
        if self.as_json:
            say_json(view.as_json(traces, found))
            return 0
        view.show_standing(candidate, standing)
        if standing in ("done", "discarded"):
            return 0
        if common.can_ask():
            return self._interview(labelling)
        as_case = ["--as-case"] if self.options.kind == "behaviour" else []
        view.show_form(candidate, shlex.join([*arguments, *as_case]))
        return 0

    def folder(self, folder: Path) -> int:
        files = mining.files_below(folder)
        keep = view.traces_json if self.as_json else lambda traces, found: []
        with progress("Reading", len(files)) as advance:
            mined = mining.mine(files, keep, lambda found: advance(counted(found, "failure")))
        say_problems(mined.warnings)
        common.on_failure_json(traces=mined.traces, candidates=[], skipped=mined.not_traces)
        if not mined.candidates:
            remedy = "to capture wrong behaviour, give one file and --anyway"
            raise EvalwizError(f"{view.what_was_read(mined)} Nothing failed; {remedy}.")
        found = queueing.enqueue(self.project, mined.candidates)
        if self.as_json:
            say_json(view.as_json(mined.traces, found) | {"skipped": mined.not_traces})
        else:
            view.show_mined(mined, found)
        return 0

    def queue(self) -> int:
        queue = queueing.waiting(self.project)
        if self.as_json:
            say_json(view.as_json([], [(candidate, "waiting") for candidate in queue]))
        elif not queue:
            say("The queue is empty. Fill it with `evalwiz trace FILE` or `evalwiz trace FOLDER`.")
        elif common.can_ask():
            from evalwiz.wizard.asking import terminal_asker
            from evalwiz.wizard.candidates import work_through

            return common.finish_interviews(
                work_through(self.project, terminal_asker(), self.options)
            )
        else:
            view.show_candidates([(candidate, "waiting") for candidate in queue], most=len(queue))
            say(("Next: ", "bold"), "evalwiz trace ID shows one, and takes its labels on stdin")
        return 0

    def _interview(self, labelling: Labelling) -> int:
        from evalwiz.wizard.asking import terminal_asker
        from evalwiz.wizard.candidates import complete

        view.show_conversation(labelling.candidate)
        added = complete(self.project, terminal_asker(), labelling, self.options)
        return common.finish_interviews([added])
