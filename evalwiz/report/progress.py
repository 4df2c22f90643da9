"""A progress bar on stderr, for work that takes a while. Without a terminal there is none."""

import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import cycle

lazy from rich.progress import (
    BarColumn,
    MofNCompleteColumn,
    Progress,
    TextColumn,
    TimeElapsedColumn,
)

from evalwiz.grading.grade import Graded
from evalwiz.report.console import console


@contextmanager
def progress(label: str, total: int) -> Iterator[Callable[[str], None]]:
    """Gives a function that counts one more as done, and sets the words beside the bar."""
    if not sys.stderr.isatty():
        yield lambda words: None
        return
    words = TextColumn("{task.description}", markup=False)
    columns = (label, BarColumn(bar_width=20), MofNCompleteColumn(), TimeElapsedColumn(), words)
    screen = console(err=True)
    with Progress(*columns, console=screen, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("", total=total)
        done = cycle(range(1, total + 1))
        yield lambda words: bar.update(task, completed=next(done), description=words)


@contextmanager
def run_progress(total: int) -> Iterator[Callable[[Graded], None]]:
    """Gives a function that counts one more case, by its status."""
    statuses: dict[str, str] = {}
    counts: Counter[str] = Counter()
    with progress("Running", total) as advance:

        def count(graded: Graded) -> None:
            is_again = graded.case.id in statuses
            if is_again:
                counts[statuses[graded.case.id]] -= 1
            statuses[graded.case.id] = graded.status
            counts[graded.status] += 1
            words = ", ".join(f"{number} {status}" for status, number in (+counts).items())
            advance(f"again, to be sure: {words}" if is_again else words)

        yield count
