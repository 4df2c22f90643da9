"""A progress bar on stderr, for work that takes a while. Without a terminal there is none."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from evalwiz.report.console import console


@contextmanager
def progress(label: str, total: int) -> Iterator[Callable[[str], None]]:
    """Gives a function that counts one more as done, and sets the words beside the bar."""
    if not sys.stderr.isatty():
        yield lambda words: None
        return
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

    columns = (
        label,
        BarColumn(bar_width=20),
        MofNCompleteColumn(),
        TimeElapsedColumn(),
        TextColumn("{task.description}", markup=False),
    )
    with Progress(
        *columns, console=console(err=True), transient=True, redirect_stdout=False
    ) as bar:
        task = bar.add_task("", total=total)
        yield lambda words: bar.update(task, advance=1, description=words)
