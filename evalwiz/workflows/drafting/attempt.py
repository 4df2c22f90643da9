"""Running the agent on a case that is still being written."""

import shutil
import weakref
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import mkdtemp
from threading import Event
from typing import Any

from evalwiz.agents.agent import Task
from evalwiz.agents.own_checks import OwnChecks
from evalwiz.base.jsontext import Record, compact, digest
from evalwiz.base.masking import Masker, is_masked, mask
from evalwiz.base.problems import EvalwizError
from evalwiz.grading.scoring import check_result
from evalwiz.grading.stored_forms import committed_output, masked_output, masks_for, people_in
from evalwiz.model.case import Case
from evalwiz.model.check import Check, Result, json_or_text
from evalwiz.model.records import Output, ToolCall
from evalwiz.model.replay import Replay
from evalwiz.model.settings import TIMEOUT
from evalwiz.store.project import Project
from evalwiz.workflows.trial import chosen_agent
lazy from evalwiz.base.masking.disguise import Disguise
lazy from evalwiz.base.masking.personal import personal_in


class Unsafe(Exception):
    """The case needs permission. The message says why."""


class Attempt:
    """One answer of the agent. Its folder is kept, for own checks that are chosen afterwards."""

    def __init__(
        self, project: Project, case: Case, stop: Event, is_allowed: bool, also_live: Sequence[str]
    ):
        """Runs the agent. If it cannot start, the output has an `error`, as after a crash.

        Raises Unsafe, with no case sent, if the case needs permission and `is_allowed` is false.
        """
        self._project, self._case = project, case
        self._workdir = Path(mkdtemp(prefix="evalwiz-"))
        weakref.finalize(self, shutil.rmtree, self._workdir, ignore_errors=True)
        self._with_own_results: dict[str, Output] = {}
        self.notes: list[str] = []
        self.output: Output
        """As the agent gave it: not masked."""
        try:
            agent = chosen_agent(project, also_live=also_live)
            self.notes = agent.notes
            agent.try_out(case.agent_input, stop)
            if not is_allowed and (why := agent.why_unsafe(case)):
                raise Unsafe(why)
            with agent.ready():
                self.output = agent.answer(Task.of(case, self._workdir), stop)
        except EvalwizError as error:
            self.output = {"error": str(error)}
        masker = Masker()
        masker(case.messages)
        self._masks = masks_for(self.output, case)
        self.shown: Output = self._masks(masker(self.output))

    def is_public(self, value: Any) -> bool:
        """Whether it holds nothing that the calls show to be personal."""
        return bool(self._masks(value) == value)

    def is_of(self, case: Case) -> bool:
        """Whether the case still gives an agent what this one was given."""
        return replace(case, id=self._case.id).input_digest == self._case.input_digest

    def result(self, check: Check[Any], value: Any) -> Result:
        output = self.output
        if check.key in self._project.settings.checks:
            output = self.graded_for(replace(self._case, checks={check.key: value}))
        return check_result(check, value, output)

    def graded_for(self, case: Case) -> Output:
        """The output, with the results of the case's own checks kept in it."""
        wanted = digest([case.checks.get(key) for key in self._project.settings.checks])
        if wanted not in self._with_own_results:
            own_checks = OwnChecks(self._project, TIMEOUT)
            graded = own_checks.grade(case, [], self.output, self._workdir, Event())
            self._with_own_results[wanted] = graded
        return self._with_own_results[wanted]

    def captured_for(self, case: Case) -> Output:
        """The output as a golden case keeps it, in git."""
        output = committed_output(case, masked_output(case, self.graded_for(case), []), [])
        output.pop("served", None)
        output.pop("relay", None)
        return output

    def results_of(self, tool: str) -> list[Record]:
        """What the tool really gave back, disguised, as entries for the case's tool results."""
        entries, replay = [], Replay(self._case.tool_results)
        disguise = _disguise_for(self.output, self._case)
        for call in self.output.get("tool_calls", ()):
            if tool == call["name"] and not replay.take(call):
                kind = "error" if "error" in call else "result"
                if kind in call:
                    outcome = disguise(mask(call.get(kind)))
                    entries.append(_entry(call, disguise) | {kind: outcome})
        return entries


def _disguise_for(output: Output, case: Case) -> Disguise:
    """What the case holds already must stay as it is, or the agent's calls would not match."""
    given = compact(case.agent_input)
    held = [given[found.start : found.end] for found in personal_in(given)]
    disguise = Disguise(case.input_digest, made_up=held)
    disguise.learn(people_in(output, case))
    return disguise


def call_without_result(project: Project, output: Output) -> ToolCall | None:
    """The call at which the relay stopped, if a result for it would let the agent go on."""
    place, calls = output.get("relay", {}).get("wanting"), output.get("tool_calls", [])
    if place is None or place >= len(calls) or calls[place]["name"] in project.settings.live_tools:
        return None
    return calls[place]


def entry_for(call: ToolCall, output: Output, case: Case) -> Record:
    """The part of a tool result that says which call it is for, less any personal argument."""
    return _entry(call, _disguise_for(output, case))


def _entry(call: ToolCall, disguise: Disguise) -> Record:
    arguments = call.get("arguments")
    if isinstance(arguments, str):
        arguments = json_or_text(arguments)
    if not isinstance(arguments, dict):
        return {"name": call["name"]}
    hidden = disguise(mask(arguments))
    kept = {
        name: value
        for name, value in arguments.items()
        if hidden.get(name) == value and not is_masked(value)
    }
    return {"name": call["name"], "arguments": kept} if kept else {"name": call["name"]}
