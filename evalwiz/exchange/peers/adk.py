"""Google ADK's eval sets, and its older lists of turns. Each turn becomes a case."""

from typing import Any

from evalwiz.base.jsontext import Record
from evalwiz.base.problems import Place
from evalwiz.exchange import values
from evalwiz.exchange.columns import HISTORY, ID, PROMPT
from evalwiz.exchange.names import words
from evalwiz.exchange.peers.row import Cases, Row, an_object, new_row, texts
from evalwiz.exchange.reading.table import Table

NAME = "Google ADK"
_OTHER_CALLS = "ADK by default also fails a call that is not listed; these cases allow one"
_OF_A_TURN = "user_content final_response intermediate_data rubrics query reference"
_UNGRADED = ("invocation_id", "app_details", "expected_intermediate_agent_responses")


def list_in(document: Record) -> str | None:
    for name in ("eval_cases", "evalCases"):
        if name in document and {"eval_set_id", "evalSetId"} & document.keys():
            return name
    return None


def claims(shared: Record, case: Record) -> bool:
    first = next(iter(values.items(case.get("conversation") or case.get("data"))), None)
    turn = _keys(first if isinstance(first, dict) else case)
    is_turn = "user_content" in turn or {"query", "expected_tool_use"} <= turn.keys()
    return is_turn or "eval_set_id" in _keys(shared)


def read(table: Table, shared: Record, cases: Cases) -> None:
    history: list[Record] = []  # A bare list of turns is one conversation.
    for place, given in cases:
        case = _keys(given)
        turns = case.pop("conversation", None) or case.pop("data", None)
        if turns:
            _read_conversation(table, place, case, values.items(turns))
        elif "query" in case or "user_content" in case:
            with new_row(table, place) as row:
                _read_turn(row, case, history)
        else:
            table.refuse(place, "has no fixed conversation, and evalwiz simulates no user")


def _read_conversation(table: Table, place: Place, case: Record, turns: list[Any]) -> None:
    history: list[Record] = []
    for number, turn in enumerate(turns, 1):
        with new_row(table, place, f"turn {number}") as row:
            if name := case.get("eval_id"):
                row.put("eval_id", ID, f"{name}-turn-{number}" if len(turns) > 1 else name)
            _read_turn(row, _keys(turn), history)
            row.rubric("rubrics", _rubrics(case))
            if number == len(turns) and (state := case.get("final_session_state")):
                row.unchecked("final_session_state", state)
            setup = ("session_input", "initial_session")
            for name in setup:
                row.put(name, None, case.get(name))
            row.rest(case, "eval_id", "rubrics", "final_session_state", *setup)


def _read_turn(row: Row, turn: Record, history: list[Record]) -> None:
    """The reference answers to the turns before it are its history."""
    prompt = turn.get("query") or _text(turn.get("user_content"))
    reference = turn.get("reference") or _text(turn.get("final_response"))
    row.put("history", HISTORY, list(history))
    row.put("query" if "query" in turn else "user_content", PROMPT, texts(prompt))
    history.append({"role": "user", "content": prompt})
    if reference:
        history.append({"role": "assistant", "content": reference})
        row.rubric("reference" if "reference" in turn else "final_response", reference)
    row.rubric("rubrics", _rubrics(turn))
    if (calls := _calls(turn)) is not None:
        row.calls("tool_uses", calls)
        if len(tools := list(dict.fromkeys(values.calls(calls)[0]))) > 1:
            row.in_order("tool_uses.order", tools)
        if calls:
            row.table.warn(_OTHER_CALLS)
    for name in _UNGRADED:
        row.put(name, None, turn.get(name))
    timings = [name for name in turn if name.endswith(("duration", "timestamp"))]
    row.rest(turn, *_OF_A_TURN.split(), "expected_tool_use", *_UNGRADED, *timings)


def _calls(turn: Record) -> list[Any] | None:
    """None if the turn says nothing of tools."""
    if turn.get("expected_tool_use") is not None:
        return values.items(turn["expected_tool_use"])
    if turn.get("intermediate_data") is None:
        return None
    data = _keys(turn["intermediate_data"])
    calls = values.items(data.get("tool_uses") or [])
    for event in values.items(data.get("invocation_events") or []):
        parts = _parts(_keys(event).get("content"))
        calls += [part["function_call"] for part in parts if part.get("function_call")]
    return calls


def _rubrics(part: Record) -> list[Any]:
    contents = [_keys(rubric).get("rubric_content") for rubric in values.items(part.get("rubrics"))]
    return [_keys(content).get("text_property") for content in contents]


def _text(content: Any) -> str:
    parts = _parts(content)
    if any(part.get("inline_data") or part.get("file_data") for part in parts):
        raise ValueError("has a file or an image, and a case holds only text")
    return "\n".join(texts([part.get("text") for part in parts if not part.get("thought")]))


def _parts(content: Any) -> list[Record]:
    return [_keys(part) for part in values.items(_keys(content).get("parts"))]


def _keys(part: Any) -> Record:
    """ADK writes `evalId` as well as `eval_id`."""
    return {words(name).replace(" ", "_"): v for name, v in an_object(part, "a part").items()}
