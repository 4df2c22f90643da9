"""A streamed reply of OpenAI's Chat API, put together from its chunks."""

from dataclasses import dataclass, field

from evalwiz.base.jsontext import Record
from evalwiz.base.loose import identifier, mapping, mappings, string


def is_chunk(record: Record) -> bool:
    return any("delta" in choice for choice in mappings(record.get("choices")))


@dataclass(slots=True)
class _StreamedCall:
    id: str = ""
    name: str = ""
    arguments: list[str] = field(default_factory=list)


class StreamedReply:
    def __init__(self) -> None:
        self.has_ended = False
        self._texts: list[str] = []
        self._other_parts: list[Record] = []
        self._calls: list[_StreamedCall] = []
        self._by_index: dict[str, _StreamedCall] = {}
        self._others: Record = {}

    def add(self, chunk: Record) -> None:
        for choice in mappings(chunk.get("choices")):
            if choice.get("index"):
                continue  # As in a whole response, only the first choice is read.
            delta = dict(mapping(choice.get("delta")))
            self._add_content(delta.pop("content", None) or delta.pop("refusal", None))
            pieces = mappings(delta.pop("tool_calls", None))
            for piece in pieces or mappings([delta.pop("function_call", None)]):
                self._add_piece(piece)
            self._others |= {key: value for key, value in delta.items() if value}
            self.has_ended |= bool(choice.get("finish_reason"))

    def message(self) -> Record:
        calls = [{"id": c.id, "name": c.name, "args": "".join(c.arguments)} for c in self._calls]
        content = [*self._other_parts, "".join(self._texts)]
        return self._others | {"role": "assistant", "content": content, "tool_calls": calls}

    def _add_content(self, content: object) -> None:
        """Some servers stream a list of parts where OpenAI streams text."""
        self._texts.append(string(content))
        for part in mappings(content):
            if part.get("type") == "text" and isinstance(part.get("text"), str):
                self._texts.append(part["text"])
            else:
                self._other_parts.append(part)

    def _add_piece(self, piece: Record) -> None:
        index, call_id = identifier(piece.get("index")), identifier(piece.get("id"))
        call = self._by_index.get(index)
        if call is None or call_id not in ("", call.id):  # Some servers give every call index 0.
            call = self._by_index[index] = _StreamedCall(call_id)
            self._calls.append(call)
        function = mapping(piece.get("function") or piece.get("custom")) or piece
        if (name := string(function.get("name"))) != call.name:
            call.name += name
        call.arguments.append(string(function.get("arguments") or function.get("input")))
