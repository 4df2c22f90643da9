"""A suite's statistics, drawn as bars."""

from rich.columns import Columns
from rich.table import Table

from evalwiz.base.text import counted, listed
from evalwiz.report.console import STATUS_STYLES, console, say, styled
from evalwiz.report.review import show_agreement
from evalwiz.workflows.stats import Stats

_BAR = 12


def show(stats: Stats) -> None:
    say((counted(stats.count, "case"), "bold"))
    modes = {mode: count for mode, count in stats.failure_modes.items() if count}
    statuses = {status: count for status, count in stats.statuses.items() if count}
    charts = {
        "Category": stats.categories,
        "Difficulty": stats.difficulties,
        "Failure mode": modes,
        "Status": statuses,
    }
    drawn = [_chart(title, counts) for title, counts in charts.items() if any(counts.values())]
    console().print(Columns(drawn, padding=(0, 3)))
    if stats.count:
        shares = [f"{count / stats.count:.0%} {way}" for way, count in stats.graded_by.items()]
        say(("Graded by: ", "bold"), ", ".join(shares), hang=2)
        say(("Aim for about 60% checks, 30% judge, 10% human review.", "dim"), indent=2)
    found = stats.judge_agreement
    if found.passes.total or found.failures.total:
        show_agreement(found)
    if found.not_judged:
        unseen = counted(found.not_judged, "reviewed answer")
        say(f"The judge has not seen {unseen}. To test it: evalwiz review --judge", hang=2)
    if stats.untested_tools:
        say(("Tools in no case: ", "bold"), listed(stats.untested_tools), hang=2)
    say(("Write next", "bold"))
    for idea in stats.next_cases:
        say((f"# {idea.why}", "dim"), indent=2, hang=2)
        command = styled("  ", (idea.command, "cyan"))
        console().print(command, soft_wrap=True)  # Whole, to be copied.


def _chart(title: str, counts: dict[str, int]) -> Table:
    table = Table(title, "", "", box=None, padding=(0, 1, 0, 0), pad_edge=False)
    table.columns[0].overflow, table.columns[1].justify = "fold", "right"
    most, longest = max(counts.values()), min(_BAR, max(console().width - 36, 3))
    for label, count in counts.items():
        bar = "█" * max(round(longest * count / most), 1) if count else ""
        style = STATUS_STYLES.get(label, "blue")
        table.add_row(styled(f"  {label}"), f"{count:,}", styled((bar, style)))
    return table
