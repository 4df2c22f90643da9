"""The list of cases."""

import sys
from collections.abc import Iterable, Iterator
from itertools import batched

from evalwiz.base.text import counted, excerpt, visible
from evalwiz.grading.grade import Graded
from evalwiz.report.console import (
    PLAIN_STATUSES,
    STATUS_STYLES,
    Part,
    console,
    say,
    say_json,
    say_rows,
    shortened,
)
from evalwiz.store.project import short_path
from evalwiz.workflows.selection import Listing


def show_list(listing: Listing, *, as_json: bool) -> None:
    """On a terminal, two lines for each case; in a pipe, one, with tabs between its fields."""
    if as_json:
        rows = [{"id": case.id, "kind": case.kind, "prompt": case.prompt} for case in listing.cases]
        say_json({"cases": rows})
        return
    graded, total = listing.graded(), listing.total
    if sys.stdout.isatty():
        for some in batched(graded, 200, strict=False):
            say_rows(_rows(some))
    else:
        for one in graded:
            prompt = visible(excerpt(one.case.prompt, 200))
            print(one.case.id, one.case.kind, one.status, prompt, sep="\t")
    of = f"{len(graded):,} of " if len(graded) < total else ""
    tally = f"{of}{counted(total, 'case')} in {short_path(listing.project.root)}"
    say((tally, "dim"), "" if total else ". Add one with `evalwiz add`.", err=True)


def _rows(graded: Iterable[Graded]) -> Iterator[list[Part]]:
    width = console().width
    for one in graded:
        status = f"  {PLAIN_STATUSES.get(one.status, one.status):<13}"
        prompt = shortened(excerpt(one.case.prompt, width), width - len(status))
        yield [one.case.id]
        yield [(status, STATUS_STYLES[one.status]), (prompt, "dim")]
