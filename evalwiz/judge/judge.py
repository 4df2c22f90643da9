"""The `llm-judge` scorer, and its cache of verdicts."""

import os
from collections import defaultdict
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from importlib import util
from threading import Lock

from evalwiz.base.jsontext import compact, digest, parse
from evalwiz.base.problems import EvalwizError, Problem
from evalwiz.grading.grade import Graded, grade
from evalwiz.judge.endpoint import Endpoint, Usage
from evalwiz.judge.protocol import INSTRUCTIONS, material
from evalwiz.model.case import Case
from evalwiz.model.check import Result
from evalwiz.model.records import Output
from evalwiz.store import writing
from evalwiz.store.project import PRIVATE, SETTINGS, Project

__all__ = ["Judge", "Usage"]

_PARALLEL_CALLS = 8


class Judge:
    def __init__(self, project: Project, model: str | None = None) -> None:
        """Raises EvalwizError, listing all that is missing."""
        self._project, self._model = project, model or project.settings.judge_model
        if missing := [Problem("judge", remedy) for remedy in self._missing()]:
            raise EvalwizError(problems=missing)
        self.usage = Usage()
        self._endpoint = Endpoint(self._model, project.settings.judge_timeout, self.usage)
        self._verdicts: dict[str, Result] = {}
        self._asking: dict[str, Lock] = defaultdict(Lock)
        self._counting = Lock()

    @property
    def stopped(self) -> str:
        """Why no more calls are made, or nothing. Cached verdicts are still given."""
        return self._endpoint.stopped

    def cancel(self) -> None:
        """Stop for good, and release every thread that waits for a verdict."""
        self._endpoint.cancel()

    def grade_all(self, cases: Iterable[Case], outputs: Iterable[Output | None]) -> list[Graded]:
        with ThreadPoolExecutor(_PARALLEL_CALLS) as pool:
            try:
                return list(pool.map(partial(grade, judge=self), cases, outputs))
            except BaseException:
                self.cancel()
                pool.shutdown(cancel_futures=True)
                raise

    def _missing(self) -> Iterable[str]:
        if not util.find_spec("openai"):
            yield "--judge needs an extra. In evalwiz's folder: uv tool install '.[judge]'"
        if not os.environ.get("OPENAI_API_KEY"):
            yield (
                "--judge needs OPENAI_API_KEY. "
                "For a local server, set it to any word, and set OPENAI_BASE_URL."
            )
        if not self._model:
            yield f"--judge needs a model. Give --model NAME, or set judge_model in {SETTINGS}."

    def score(self, rubric: str, output: Output, case: Case) -> Result:
        data = material(rubric, output, case)
        key = digest(self._endpoint.address, self._model, INSTRUCTIONS, data)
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
        result = self._endpoint.ask(data)
        if result.state != "no verdict":
            with suppress(EvalwizError, OSError):  # A read-only checkout can still be judged.
                writing.private_folder(self._project)
                writing.replace(
                    {path: compact([result.state, result.reason]).encode()}, durable=False
                )
        return result
