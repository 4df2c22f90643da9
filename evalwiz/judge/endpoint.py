"""Asking the judge's server: which parameters it takes, when to stop, and what it costs."""

import re
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass
from threading import Event, Lock, Thread
from typing import Any

lazy import openai
lazy from openai import DefaultHttpxClient, OpenAI

from evalwiz.base.jsontext import parse
from evalwiz.base.paths import get
from evalwiz.base.text import excerpt
from evalwiz.judge.protocol import INSTRUCTIONS, REPLY_SCHEMA, no_verdict, verdict_of
from evalwiz.model.check import Result
from evalwiz.providers.faults import Fault, fault_in

_HEAD_START_SECONDS = 2
_PARAMETERS: dict[str, Any] = {
    "temperature": 0,
    "response_format": {
        "type": "json_schema",
        "json_schema": {"name": "verdict", "strict": True, "schema": REPLY_SCHEMA},
    },
}
# Some models take no temperature, and some servers no schema. The best choice comes first.
_CHOICES = [("temperature", "response_format"), ("response_format",), ("temperature",), ()]
_WORDING = {
    "access": "{} Check OPENAI_BASE_URL, OPENAI_API_KEY and the model's name.",
    "quota": "{} Check the account's quota and billing.",
    "filtered": "the server's content filter blocked this case ({})",
    "too long": "this case is too long for the model ({}). Use one with a larger context window.",
}


@dataclass
class Usage:
    calls: int = 0
    cache_hits: int = 0
    tokens: int = 0


class Endpoint:
    """One model on one server. Any number of threads may ask at once."""

    def __init__(self, model: str, timeout: int, usage: Usage) -> None:
        http = DefaultHttpxClient(event_hooks={"response": [_forbid_hopeless_retry]})
        self._client = OpenAI(timeout=timeout, http_client=http)
        self._model, self._usage = model, usage
        self._accepted: tuple[str, ...] | None = None
        self._counting, self._first = Lock(), Lock()
        self._open_to_all = Event()
        self._cancelled: Future[Result] = Future()
        self.address = str(self._client.base_url)
        self.stopped = ""

    def ask(self, material: str) -> Result:
        """The verdict on the material. Once `stopped` is set, no request is made."""
        if self.stopped:
            return no_verdict(self.stopped)
        call: Future[Result] = Future()

        def make_call() -> None:
            try:
                call.set_result(self._ask_in_turn(material))
            except Exception as error:
                call.set_exception(error)

        Thread(target=make_call, daemon=True).start()  # Python would wait for any other at exit.
        wait([call, self._cancelled], return_when=FIRST_COMPLETED)
        return call.result() if call.done() else self._cancelled.result()

    def cancel(self) -> None:
        """Makes every `ask` return at once, leaving its request behind."""
        self.stopped = self.stopped or "it was cancelled"
        if not self._cancelled.done():
            self._cancelled.set_result(no_verdict(self.stopped))

    def _ask_in_turn(self, material: str) -> Result:
        """The first call has a head start, so that a bad key is met once and not by each thread."""
        if not self._first.acquire(blocking=False):
            self._open_to_all.wait(_HEAD_START_SECONDS)
        try:
            return self._ask_with_best_parameters(material)
        finally:
            self._open_to_all.set()

    def _ask_with_best_parameters(self, material: str) -> Result:
        """A parameter is given up for later calls only when a call has succeeded without it."""
        accepted = self._accepted
        best = _CHOICES[0] if accepted is None else accepted
        choices = [choice for choice in _CHOICES if set(choice) <= set(best)]
        while not self.stopped:
            sent = choices.pop(0)
            response = self._request(material, sent)
            if not isinstance(response, Fault):
                self._accepted = sent
                return verdict_of(response, material)
            if response.parameter in sent:
                choices = [choice for choice in choices if response.parameter not in choice]
            elif accepted is not None:  # Other cases got through, so this one is at fault.
                choices = []
            if response.kind != "rejected" or not choices:
                return self._failure(response)
        return no_verdict(self.stopped)

    def _request(self, material: str, parameters: tuple[str, ...]) -> Any:
        """The server's JSON response, or a Fault."""
        messages: Any = [
            {"role": "system", "content": INSTRUCTIONS},
            {"role": "user", "content": material},
        ]
        extras = {name: _PARAMETERS[name] for name in parameters}
        with self._counting:
            self._usage.calls += 1
        try:
            raw = self._client.chat.completions.with_raw_response.create(
                model=self._model, messages=messages, **extras
            )
            response = parse(raw.content)
        except openai.APIStatusError as error:
            return fault_in(error.status_code, error.response.content)
        except (openai.OpenAIError, ValueError) as error:
            unreachable = type(error) is openai.APIConnectionError  # Its subclass is a timeout.
            return Fault("access" if unreachable else "other", str(error))
        if get(response, "error"):  # A gateway may pass an error on under status 200.
            code = get(response, "error.code")
            return fault_in(code if isinstance(code, int) else raw.status_code, raw.content)
        tokens = get(response, "usage.total_tokens")
        with self._counting:
            self._usage.tokens += tokens if isinstance(tokens, int) else 0
        return response

    def _failure(self, fault: Fault) -> Result:
        # A server may quote the key that it was sent, in a shape that masking does not know.
        key = re.escape(self._client.api_key)
        message = excerpt(re.sub(rf"(?<!\w){key}(?!\w)", "[masked:api-key]", fault.message), 200)
        cause = _WORDING.get(fault.kind, "{}").format(message)
        if fault.meets_every_call:
            self.stopped = cause
        return no_verdict(cause)


def _forbid_hopeless_retry(response: Any) -> None:
    """The library retries each 429, even for a spent quota, unless this header says not to."""
    if response.is_error and fault_in(response.status_code, response.read()).meets_every_call:
        response.headers["x-should-retry"] = "false"
