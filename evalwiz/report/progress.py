"""A progress bar on stderr, for work that takes a while. Without a terminal there is none."""

import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from evalwiz.grading.grade import Graded
from evalwiz.report.console import console


@contextmanager
def progress(label: str, total: int) -> Iterator[Callable[[str], None]]:
    """Gives a function that counts one more as done, and sets the words beside the bar."""
    if not sys.stderr.isatty():
        yield lambda words: None
        return
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

    words = TextColumn("{task.description}", markup=False)
    columns = (label, BarColumn(bar_width=20), MofNCompleteColumn(), TimeElapsedColumn(), words)
    screen = console(err=True)
    with Progress(*columns, console=screen, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("", total=total)
        yield lambda words: bar.update(task, advance=1, description=words)


@contextmanager
def run_progress(total: int) -> Iterator[Callable[[Graded], None]]:
    """Gives a function that counts one more case, by its status."""
    counts: Counter[str] = Counter()
    with progress("Running", total) as advance:

        def count(graded: Graded) -> None:
            counts[graded.status] += 1
            advance(", ".join(f"{number} {status}" for status, number in counts.items()))

        yield count
