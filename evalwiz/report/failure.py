"""How a command that cannot proceed says so: never with a traceback."""

from evalwiz.base.jsontext import Record
from evalwiz.base.masking import mask
from evalwiz.base.problems import EvalwizError
from evalwiz.report.console import finding, say, say_json, say_problems


def show_failure(error: Exception, json_keys: Record | None = None) -> None:
    """With `json_keys`, stdout gets one JSON object too: those keys, and the error."""
    known = explained(error)
    say_problems(known.problems)
    if known.message:
        label = "" if known.problems else ("error: ", "bold red")
        say(label, mask(known.message), hang=2, err=True)
    if json_keys is not None:
        findings = [finding(problem) for problem in known.problems]
        say_json(json_keys | {"error": str(known), "findings": findings})


def usage_message(message: str, *, as_json: bool) -> str:
    """The message with no credential in it. With `as_json`, stdout gets it too."""
    message = str(mask(message))
    if as_json:
        say_json({"error": message, "findings": []})
    return message


def explained(error: BaseException) -> EvalwizError:
    if isinstance(error, EvalwizError):
        return error
    if isinstance(error, OSError) and error.strerror:
        where = f"{error.filename}: " if error.filename else ""
        remedy = "Check the path, its permissions and the free space."
        return EvalwizError(f"{where}{error.strerror}. {remedy}")
    return EvalwizError(
        f"evalwiz failed unexpectedly ({type(error).__name__}: {error}). "
        "This is a bug; set EVALWIZ_DEBUG=1 to see where."
    )
