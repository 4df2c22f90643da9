"""What a tool gave back, and the one rule for whether its call failed."""

from evalwiz.base.jsontext import Record
from evalwiz.base.loose import as_text, mapping, mappings, string
from evalwiz.model.error_text import brief, error_in, stated_error
from evalwiz.model.trace import Call

TEXT_PARTS = {"text", "input_text", "output_text", "refusal"}
MEDIA_PARTS = {"image", "image_url", "input_image", "audio", "document", "input_file", "resource"}
_FAILED = {"error", "errored", "failed", "failure", "timeout", "timed_out", "output-error"}


def error_of_call(call: Call, result: str | None, *, flagged: bool) -> str | None:
    """Why a call failed, if it is flagged as failed or its result reads as an error."""
    error = error_in(call, result) if result else None
    if flagged and not error:
        return brief(result or "")
    return error


def graded_error(call: Call) -> str | None:
    """The call's error as checks see it. A flag outranks wording, though not an exit code."""
    if call.is_cleared and call.error:
        return stated_error(call, (call.whole_result or "").lstrip())
    return call.error


def flag_of(record: Record) -> bool | None:
    """Whether a call or a result is marked as failed; None if it is not marked either way."""
    if is_flagged(record):
        return True
    says_no_error = record.get("is_error") is False or record.get("isError") is False
    says_success = record.get("success") is True or record.get("ok") is True
    return False if says_no_error or says_success or record.get("status") == "success" else None


def is_flagged(record: Record) -> bool:
    """Whether a call or a result is marked as failed."""
    if record.get("is_error") or record.get("isError"):
        return True
    if record.get("success") is False or record.get("ok") is False:
        return True
    return string(record.get("status")).lower() in _FAILED


def result_text(content: object) -> str | None:
    """What a tool returned, as text: blocks are joined, images left out, and data is JSON."""
    if content is None or isinstance(content, str):
        return content
    blocks = mappings(content)
    if blocks and all(map(_is_block, blocks)):
        return "\n".join(filter(None, map(_text, blocks)))
    return "" if string(mapping(content).get("type")).endswith("screenshot") else as_text(content)


def _text(block: Record) -> str:
    if "json" in block:
        return as_text(block["json"])
    return string(block.get("text") or block.get("content"))


def _is_block(item: Record) -> bool:
    kind = string(item.get("type"))
    return kind in TEXT_PARTS or kind in MEDIA_PARTS or item.keys() <= {"text", "json", "image"}
