"""The same work in pydantic-evals. Run by its own environment's Python: peer.py JOB FOLDER."""

import json
import sys
from dataclasses import dataclass
from pathlib import Path

from pydantic_evals import Case, Dataset
from pydantic_evals.evaluators import Evaluator


@dataclass
class Checks(Evaluator):
    """Its own tool evaluators need spans, which a stored output does not have."""

    tools_called: list[str]
    tools_not_called: list[str]
    output_contains: list[str]

    def evaluate(self, ctx):
        called = {call["name"] for call in ctx.output["tool_calls"]}
        return {
            "called": called.issuperset(self.tools_called),
            "not_called": called.isdisjoint(self.tools_not_called),
            "contains": all(text in ctx.output["text"].lower() for text in self.output_contains),
        }


def as_case(record):
    metadata = record["metadata"] | {"rubric": record["expected"].pop("rubric")}
    inputs = record["input"] | {"id": record["id"]}
    return Case(
        name=record["id"],
        inputs=inputs,
        metadata=metadata,
        evaluators=[Checks(**record["expected"])],
    )


def main(job, folder):
    path, types = folder / "dataset.json", {"custom_evaluator_types": [Checks]}
    if job == "convert":
        records = map(json.loads, (folder / "cases.jsonl").read_text().splitlines())
        Dataset[dict, dict, dict](name="suite", cases=list(map(as_case, records))).to_file(
            path, schema_path=None, **types
        )
        return
    dataset = Dataset[dict, dict, dict].from_file(path, **types)
    if job == "append":
        case = as_case(json.load(sys.stdin))
        dataset.add_case(
            name=case.name, inputs=case.inputs, metadata=case.metadata, evaluators=case.evaluators
        )
        dataset.to_file(path, schema_path=None, **types)
    if job == "grade":
        report = dataset.evaluate_sync(
            lambda inputs: json.loads((folder / "outputs" / f"{inputs['id']}.json").read_bytes()),
            progress=False,
        )
        print(
            sum(
                not all(result.value for result in case.assertions.values())
                for case in report.cases
            )
        )


main(sys.argv[1], Path(sys.argv[2]))
