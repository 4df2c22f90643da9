"""The gate's report as files for CI: JUnit XML, and Markdown for a pull request."""

import re
from pathlib import Path
from xml.etree import ElementTree

from evalwiz.base.text import counted, visible
from evalwiz.report import summary
from evalwiz.workflows.gate import GateReport

_MOST_ROWS = 50


def write(report: GateReport, *, junit: str | None, markdown: str | None) -> None:
    """Write each report that has a path. It may be a device, so it is not staged."""
    if junit:
        _save(junit, _junit(report))
    if markdown:
        _save(markdown, _markdown(report))


def write_failure(cause: str, *, junit: str | None, markdown: str | None) -> None:
    """Report that the gate could not finish, so that no earlier report stands in for this one."""
    suite = ElementTree.Element("testsuite", name="evalwiz")
    test = ElementTree.SubElement(suite, "testcase", name="gate", classname="evalwiz")
    _note(test, "error", cause)
    lines = [f"- {_code(line)}" for line in cause.splitlines()[:_MOST_ROWS]]
    if junit:
        _save(junit, _xml(suite))
    if markdown:
        _save(markdown, "\n".join(["## ❌ eval gate could not finish", "", *lines, ""]).encode())


def _save(name: str, content: bytes) -> None:
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(content)


def _junit(report: GateReport) -> bytes:
    """A test fails here only if it fails the gate. A case that never passed is skipped."""
    faults: dict[str, str] = {}
    for cause, ids in report.strict_faults.items():
        faults |= dict.fromkeys(ids, f"{cause} (--strict)")
    noise: dict[str, str] = {}
    for section in summary.sections(report):
        texts = {id: "\n".join(reasons) for id, reasons in section.reasons.items()}
        if section.style == "red":
            faults |= texts
        elif section.title == summary.NOISE:
            noise = texts
    for case_id, slide in report.comparison.slid.items():
        faults[case_id] = f"{slide}\n{faults.get(case_id, '')}"
    suite = ElementTree.Element("testsuite", name="evalwiz")
    graded = {one.case.id: one for one in report.graded}
    unfinished = report.unjudged.union(report.untested)
    for case_id in graded | faults:
        one = graded.get(case_id)
        group = f"evalwiz.{one.case.kind if one else 'deleted'}"
        test = ElementTree.SubElement(suite, "testcase", name=visible(case_id), classname=group)
        if case_id in faults:
            _note(test, "failure", faults[case_id])
        elif one and (case_id in unfinished or (report.is_unanswered and one.status == "error")):
            _note(test, "error", "\n".join(one.reasons))
        elif case_id in noise:
            _note(test, "system-out", f"{summary.NOISE}: {noise[case_id]}")
        elif one and one.status == "partial":
            _note(test, "system-out", "\n".join(one.reasons))
        elif one and not one.passed:
            _note(test, "skipped", f"{one.status}, not a regression: " + "\n".join(one.reasons))
    return _xml(suite)


def _xml(suite: ElementTree.Element) -> bytes:
    suite.set("tests", str(len(suite)))
    for attribute, tag in (("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
        suite.set(attribute, str(len(suite.findall(f"*/{tag}"))))
    root = ElementTree.Element("testsuites", {k: v for k, v in suite.items() if k != "skipped"})
    root.append(suite)
    ElementTree.indent(root)
    return bytes(ElementTree.tostring(root, encoding="utf-8", xml_declaration=True))


def _markdown(report: GateReport) -> bytes:
    counts = ", ".join(f"{count:,} {status}" for status, count in report.counts.items() if count)
    mark = "❌" if not report.passed else "✅" if report.has_baseline else "⚪"
    lines = [
        f"## {mark} {summary.headline(report)}",
        "",
        f"{summary.outcome(report).capitalize()}.",
        f"{counted(len(report.graded), 'case')}: {counts}." if counts else "",
        summary.protection(report),
    ]
    for section in summary.sections(report):
        lines += ["", f"### {section.title} ({len(section.reasons):,})", ""]
        for case_id, reasons in list(section.reasons.items())[:_MOST_ROWS]:
            lines += [f"- {_code(case_id)}", *(f"  - {_code(reason)}" for reason in reasons)]
        if len(section.reasons) > _MOST_ROWS:
            lines.append(f"- … and {len(section.reasons) - _MOST_ROWS:,} more")
    for note in filter(None, [summary.staleness(report), *summary.notes(report)]):
        lines += ["", note.replace("_", r"\_")]
    return "\n".join([*lines, ""]).encode()


def _note(test: ElementTree.Element, tag: str, text: str) -> None:
    element = ElementTree.SubElement(test, tag)
    element.text = visible(text)
    if tag != "system-out":
        element.set("message", element.text.partition("\n")[0])


def _code(text: str) -> str:
    """A code span: the one place where Markdown makes no link, mention, image or HTML."""
    text = visible(text).replace("\n", " ")
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"
