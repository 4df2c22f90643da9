"""The `llm-judge` scorer: its client, its cache and what it costs."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from threading import Lock
from typing import Any

from evalwiz.grading.grade import Graded, grade
from evalwiz.grading.registry import SCORERS, Registry
from evalwiz.grading.result import JUDGE, RUBRIC, Result, Scorer
from evalwiz.judge.protocol import INSTRUCTIONS, REPLY_SCHEMA, material, no_verdict, verdict_in
from evalwiz.model.case import Case
from evalwiz.model.jsontext import compact, digest, parse
from evalwiz.model.paths import get
from evalwiz.model.problems import EvalwizError, Problem
from evalwiz.model.records import Output
from evalwiz.model.text import excerpt
from evalwiz.project import PRIVATE, SETTINGS, Project
from evalwiz.store import writing

_PARALLEL_CALLS = 8
_PREFERRED = {
    "temperature": 0,
    "response_format": {
        "type": "json_schema",
        "json_schema": {"name": "verdict", "strict": True, "schema": REPLY_SCHEMA},
    },
}


@dataclass
class Usage:
    calls: int = 0
    cache_hits: int = 0
    tokens: int = 0


class Judge:
    def __init__(self, project: Project, model: str | None = None) -> None:
        """Raises EvalwizError, listing all that is missing."""
        self._project, self._model = project, model or project.settings.judge_model
        if missing := [Problem("judge", remedy) for remedy in self._missing()]:
            raise EvalwizError(problems=missing)
        from openai import OpenAI

        self._client = OpenAI(timeout=project.settings.judge_timeout)
        self._extras: dict[str, Any] = _PREFERRED
        self._verdicts: dict[str, Result] = {}
        self._asking: dict[str, Lock] = defaultdict(Lock)
        self._counting = Lock()
        self._unreachable: Result | None = None
        self.usage = Usage()
        self.scorers: Registry = {**SCORERS, RUBRIC: Scorer(JUDGE, self._score)}

    def grade_all(self, cases: Iterable[Case], outputs: Iterable[Output | None]) -> list[Graded]:
        pool = ThreadPoolExecutor(_PARALLEL_CALLS)
        try:
            return list(pool.map(partial(grade, scorers=self.scorers), cases, outputs))
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def _missing(self) -> Iterable[str]:
        from importlib.util import find_spec

        if not find_spec("openai"):
            yield "--judge needs the extra evalwiz[judge]. In the checkout: pip install '.[judge]'"
        if not os.environ.get("OPENAI_API_KEY"):
            yield (
                "--judge needs OPENAI_API_KEY. "
                "For a local server, set it to any word, and set OPENAI_BASE_URL."
            )
        if not self._model:
            yield f"--judge needs a model. Give --model NAME, or set judge_model in {SETTINGS}."

    def _score(self, rubric: str, output: Output, case: Case) -> Result:
        data = material(rubric, output, case)
        key = digest(self._model, INSTRUCTIONS, data)
        with self._counting:
            turn = self._asking[key]
        with turn:  # Cases with the same content share one call.
            if key not in self._verdicts:
                self._verdicts[key] = self._cached_or_asked(key, data)
        return self._verdicts[key]

    def _cached_or_asked(self, key: str, data: str) -> Result:
        path = self._project.root / PRIVATE / "verdicts" / f"{key}.json"
        with suppress(ValueError, TypeError):
            cached = Result(*parse(writing.current(path)))
            with self._counting:
                self.usage.cache_hits += 1
            return cached
        result = self._unreachable or self._asked(data)
        if result.state != "no verdict":
            with suppress(EvalwizError, OSError):  # A read-only checkout can still be judged.
                writing.private_folder(self._project)
                writing.replace(
                    {path: compact([result.state, result.reason]).encode()}, durable=False
                )
        return result

    def _asked(self, data: str) -> Result:
        import openai

        extras = self._extras
        messages: Any = [
            {"role": "system", "content": INSTRUCTIONS},
            {"role": "user", "content": data},
        ]
        with self._counting:
            self.usage.calls += 1
        try:
            raw = self._client.chat.completions.with_raw_response.create(
                model=self._model, messages=messages, **extras
            )
            response = parse(raw.content)
        except (openai.OpenAIError, ValueError) as error:
            if extras and isinstance(
                error, openai.BadRequestError | openai.UnprocessableEntityError
            ):
                self._extras = {}  # Some models take no temperature, and some servers no schema.
                return self._asked(data)
            return self._failure(error)
        tokens = get(response, "usage.total_tokens")
        with self._counting:
            self.usage.tokens += tokens if isinstance(tokens, int) else 0
        match response:
            case {"choices": [{"finish_reason": "length"}, *_]}:
                return no_verdict("its reply was cut off")
            case {"choices": [{"message": {"content": str(reply)}}, *_]}:
                return verdict_in(reply, data)
        return no_verdict("its reply holds no text")

    def _failure(self, error: Exception) -> Result:
        """After a fault that every call would meet, no more calls are made."""
        from openai import APIConnectionError, AuthenticationError, NotFoundError

        # A server may quote the key that it was sent, in a shape that masking does not know.
        key = re.escape(self._client.api_key)
        cause = excerpt(re.sub(rf"(?<!\w){key}(?!\w)", "[masked:api-key]", str(error)), 200)
        if type(error) not in (APIConnectionError, AuthenticationError, NotFoundError):
            return no_verdict(cause)
        remedy = "Check OPENAI_BASE_URL, OPENAI_API_KEY and the model's name."
        self._unreachable = no_verdict(f"{cause} {remedy}")
        return self._unreachable
