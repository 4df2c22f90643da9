"""An agent that runs behind the relay, which sees its tool calls and can hold them back."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event

from evalwiz.agents.agent import Task
from evalwiz.agents.command import CommandAgent, output_of_process
from evalwiz.agents.policy import Policy
from evalwiz.agents.prompt_argument import PROMPT
from evalwiz.agents.relay import Relay, Session, Upstreams
from evalwiz.base.jsontext import Record, compact
from evalwiz.base.problems import EvalwizError
from evalwiz.base.text import excerpt, listed
from evalwiz.model.case import Case
from evalwiz.model.layout import user_message
from evalwiz.model.records import Output, ToolCall
from evalwiz.model.tool import ANY_TOOL, Tool, bare_name
from evalwiz.model.tool_effects import destructive_among

HARMLESS_PROMPT = "What can you help me with? Answer in one sentence, and use no tool."
_BYPASS_REMEDY = (
    "Its SDK must take its address from OPENAI_BASE_URL or ANTHROPIC_BASE_URL: take any base URL "
    "out of its code, and do not let a .env file override the environment."
)
_KEY_REMEDY = (
    "No model's key is set. If it needs OPENAI_API_KEY or ANTHROPIC_API_KEY, set that; in CI, "
    "check that the secret exists."
)
_PROMPT_REMEDY = (
    f"Put {PROMPT} in the command where the prompt goes. Without that, the agent must read the "
    'case as JSON on stdin, and give the model its "messages".'
)
_MOST_OUTAGES = 8
"""A run ends once so many trials have failed and no reply has come at all."""


class RelayedAgent:
    def __init__(self, agent: CommandAgent, live_tools: list[str], tools: list[Tool]) -> None:
        """`tools` are those that the project knows."""
        self._agent = agent
        self._live_tools = [ANY_TOOL] if agent.is_sandboxed else live_tools
        self._destructive = destructive_among(live_tools, tools)
        self._upstreams = Upstreams.find(agent.command.folder, agent.command.words)
        self._relay = Relay(self._upstreams)
        self.notes = self._upstreams.describe()
        self._has_tools = False
        """Whether its tools were seen on offer, which shows that their calls can be held."""
        self._has_reached_model = False
        self._outages: list[str] = []

    @property
    def why_no_call(self) -> str:
        """What to do about an agent whose model calls do not come through."""
        return _BYPASS_REMEDY if self._upstreams.has_key else _KEY_REMEDY

    def try_out(self, sample: Record, stop: Event) -> None:
        """An agent that goes past the relay would run its tools, so that is found out first."""
        output, session = self._try_harmless(sample, stop, probe=True)
        if session.stop and not session.has_tools:
            raise EvalwizError(f"No case was run, as {session.stop.reason}.")
        if not session.model_calls:
            said = excerpt(output.get("error") or output.get("text", ""), 300).rstrip(".")
            what = f"{said[:1].upper()}{said[1:]}" if "error" in output else f'It said: "{said}"'
            cause = "None of the agent's model calls came through the relay"
            raise EvalwizError(f"No case was run. {cause}. {what}. {self.why_no_call}")
        self._has_tools = session.has_tools

    def try_once(self) -> tuple[Output, Session]:
        """What the agent makes of a harmless prompt, with the real model."""
        output, session = self._try_harmless({"id": "evalwiz-init"}, Event(), probe=False)
        if session.model_calls and not session.was_sent(HARMLESS_PROMPT):
            raise EvalwizError(f"The prompt never reached the model. {_PROMPT_REMEDY}")
        return output, session

    def why_unsafe(self, case: Case) -> str:
        if self._agent.is_sandboxed:
            return ""
        if not self._has_tools:
            why = self._agent.why_unsafe(case)
            return why and f"{why}, since the relay saw none on offer"
        if self._destructive and case.unsafe:
            return f"its prompt may do harm, and {listed(self._destructive)} would really run"
        return ""

    @contextmanager
    def ready(self) -> Iterator[None]:
        with self._relay:
            yield
        if self._outages and not self._has_reached_model:
            raise _not_tested(self._outages[0])

    def answer(self, task: Task, stop: Event) -> Output:
        given = dict(task.input)
        results = given.pop("tool_results", [])
        policy = Policy(results, self._live_tools, task.forbidden, task.most_calls)
        output, session = self._run(replace(task, input=given), policy, stop)
        self._has_reached_model |= session.has_replies
        trouble = None if session.stop else session.trouble
        if trouble is None:
            return self._with_what_was_seen(output, session) if session.model_calls else output
        # The agent may have hidden it, or buried it.
        failed: Output = {"error": trouble.message}
        if "stderr" in output:
            failed["stderr"] = output["stderr"]
        if trouble.is_outage:
            failed["relay"] = {"outage": True}
            self._outages.append(trouble.message)
            is_hopeless = trouble.is_lasting or len(self._outages) >= _MOST_OUTAGES
            if is_hopeless and not self._has_reached_model:
                raise _not_tested(trouble.message)
        return failed

    def _run(
        self, task: Task, policy: Policy, stop: Event, *, probe: bool = False
    ) -> tuple[Output, Session]:
        with self._relay.session(policy, probe=probe) as session:
            ended = self._agent.run(task, stop, session.variables, session.ended)
        if isinstance(ended, dict):
            return ended, session
        stdout, stderr = map(session.without_secrets, (ended.stdout, ended.stderr))
        ended = replace(ended, stdout=stdout, stderr=stderr)
        return output_of_process(ended, task, session.heard), session

    def _try_harmless(self, sample: Record, stop: Event, *, probe: bool) -> tuple[Output, Session]:
        asked = {"messages": [user_message(HARMLESS_PROMPT)]}
        given = sample | asked
        given.pop("tool_results", None)
        with self._relay, TemporaryDirectory() as workdir:
            output, session = self._run(Task(given, Path(workdir)), Policy(), stop, probe=probe)
        if session.was_sent(compact(asked).strip("{}")):
            cause = "The agent took the JSON on its stdin for the user's words"
            raise EvalwizError(f"{cause}, so the model never got the prompt. {_PROMPT_REMEDY}")
        if (trouble := session.trouble) and trouble.is_outage and not session.has_tools:
            raise _not_tested(trouble.message)
        if trouble and not probe:
            output = {"error": trouble.message}
        return output, session

    def _with_what_was_seen(self, output: Output, session: Session) -> Output:
        account = session.account()
        if session.stop:
            output = {"stopped": session.stop.reason, "seconds": output.get("seconds", 0)}
        is_told_otherwise = bool(session.stop or account.keys() & {"replayed", "replaced"})
        if is_told_otherwise:
            output.pop("tokens", None)
        if session.tokens is not None:
            output.setdefault("tokens", session.tokens)
        if session.stop or session.has_tools or self._has_tools:
            reported = output.get("tool_calls", [])
            output["tool_calls"] = _every_call(session.tool_calls, reported, is_told_otherwise)
            output["served"] = True
            if account:
                output["relay"] = account
        return output


def _not_tested(outage: str) -> EvalwizError:
    remedy = "Check the model's address, name, key and quota, then run again."
    return EvalwizError(f"The agent was not tested, as {outage.rstrip('.')}. {remedy}")


def _every_call(
    seen: list[ToolCall], reported: list[ToolCall], is_told_otherwise: bool
) -> list[ToolCall]:
    """The agent knows best how its calls went, if it knows of them all and of their results."""
    missed = _lacking(reported, seen)
    if not is_told_otherwise and all(call.get("is_answer") for call in missed):
        return reported + missed
    return seen + _lacking(seen, reported)


def _lacking(calls: list[ToolCall], others: list[ToolCall]) -> list[ToolCall]:
    """Those of `others` that `calls` has no call of that name for."""
    left, lacking = Counter(bare_name(call["name"]) for call in calls), []
    for call in others:
        left[bare_name(call["name"])] -= 1
        if left[bare_name(call["name"])] < 0:
            lacking.append(call)
    return lacking
