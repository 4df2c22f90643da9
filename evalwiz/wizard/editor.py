"""Editing a record as JSON, in the person's own editor."""

import os
import shlex
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from evalwiz.model.problems import EvalwizError
from evalwiz.project import read_text


def edited(text: str) -> str:
    """The text as the editor leaves it."""
    editor = (
        os.environ.get("VISUAL")
        or os.environ.get("EDITOR")
        or ("notepad" if os.name == "nt" else "vi")
    )
    with TemporaryDirectory(prefix="evalwiz-") as folder:
        path = Path(folder, "case.json")
        path.write_bytes(text.encode())
        try:
            # The editor draws on stderr's terminal, since stdout may be redirected.
            subprocess.run([*shlex.split(editor), path], stdout=sys.__stderr__, check=True)
        except subprocess.CalledProcessError as error:
            raise EvalwizError(
                f"{editor} exited with {error.returncode}, so nothing is changed."
            ) from None
        except (OSError, ValueError):
            raise EvalwizError(
                f"Could not start {editor}. Set EDITOR to your editor's command."
            ) from None
        return read_text(path)
