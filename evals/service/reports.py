"""An evaluation for CI: a table for the log, JUnit for the test tab, and Markdown for a job's summary."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Literal
from xml.etree import ElementTree

from django.http import HttpResponse

from evals.models import Evaluation
from evals.service.baseline_files import baseline_lines
from evals.service.differences import differences_from_baseline
from evals.service.evaluations import cheapest_passing, variants_beside
from evals.service.figures import figures_of, percent
from evals.service.misses import Miss, explain, missed_cases
from evals.service.shapes import notes_on
from runs.money import readable
from runs.refusal import Refusal
from runs.templatetags.figures import cell

MISSES_SHOWN = 15
CHANGES_SHOWN = 12
ITEMS_IN_JUNIT = 200
NOT_IN_XML = re.compile("[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")
# Besides Markdown's own marks: "@" mentions someone on a code host, and ":" or "." can complete a link.
MARKDOWN_MARKS = re.compile(r"[\\`*_\[\]<>|&#~!@$]|:(?=//)|(?<=www)\.")
FileName = Literal["junit.xml", "summary.md", "baseline.json"]
Table = Sequence[Sequence[str]]


def as_terminal_text(evaluation: Evaluation) -> str:
    def table(rows: Table) -> str:
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = [*rows[:1], ["-" * width for width in widths], *rows[1:]]
        return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)

    return "\n\n".join([evaluation.suite.name, *_parts(evaluation, str, table), evaluation.sentence])


def as_markdown(evaluation: Evaluation) -> str:
    def table(rows: Table) -> str:
        lines = [" | ".join(map(_escaped, row)) for row in rows]
        return "\n".join(f"| {line} |" for line in [lines[0], " | ".join(["---"] * len(rows[0])), *lines[1:]])

    parts = _parts(evaluation, _escaped, table)
    return _markdown(evaluation.suite.name, evaluation.state, evaluation.sentence, *parts)


def as_junit(evaluation: Evaluation) -> str:
    """One test for the verdict, and one for each item that got worse: failed in a regression, and else skipped."""
    tests = [("verdict", {"pass": "", "regression": "failure"}.get(evaluation.state, "error"), evaluation.sentence)]
    outcome = "failure" if evaluation.state == "regression" else "skipped"
    for miss in explain(evaluation, missed_cases(evaluation)[:ITEMS_IN_JUNIT]):
        if miss.change in ("broke", "worse") or miss.cause == "reduce":
            tests.append((f"item {miss.item_id}", outcome, f"{miss.cause}: {describe(miss)}"))
    return _junit(evaluation.suite.name, tests, evaluation.pass_seconds, as_terminal_text(evaluation))


def refusal_as_markdown(name: str, refusal: Refusal) -> str:
    return _markdown(name, "error", f"Could not evaluate: {refusal.detail}")


def refusal_as_junit(name: str, refusal: Refusal) -> str:
    return _junit(name, [("verdict", "error", f"Could not evaluate: {refusal.detail}")])


def as_download(evaluation: Evaluation, name: str) -> HttpResponse:
    if name == "baseline.json":
        text, kind = "".join(baseline_lines(evaluation)), "application/json"
    elif name == "junit.xml":
        text, kind = as_junit(evaluation), "application/xml"
    else:
        text, kind = as_markdown(evaluation), "text/markdown"
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return HttpResponse(text, f"{kind}; charset=utf-8", headers=headers)


def describe(miss: Miss) -> str:
    if miss.cause in ("reduce", "tie"):
        return f"ranked {miss.swarm_rank}, should be {miss.golden_rank}"
    if miss.cause != "misscored":
        return "no valid answer" if miss.cause == "dropped" else "no answer"
    return "; ".join(f"{one.field} is {_short(one.got)}, should be {_short(one.expected)}" for one in miss.wrong)


def _escaped(text: str) -> str:
    return MARKDOWN_MARKS.sub(r"\\\g<0>", " ".join(text.split()))


def _markdown(name: str, state: str, sentence: str, *parts: str) -> str:
    return "\n\n".join([f"## {_escaped(name)}: {state}", f"**{_escaped(sentence)}**", *parts]) + "\n"


def _junit(name: str, tests: list[tuple[str, str, str]], seconds: float = 0, log: str = "") -> str:
    """Each test is its name, its outcome and a message."""
    seen = Counter(outcome for _, outcome, _ in tests)
    counts = {"tests": len(tests), "failures": seen["failure"], "errors": seen["error"]}
    totals = {"name": name, "time": f"{seconds:.3f}"} | {key: str(count) for key, count in counts.items()}
    root = ElementTree.Element("testsuites", totals)
    suite = ElementTree.SubElement(root, "testsuite", totals, skipped=str(seen["skipped"]))
    for test, outcome, message in tests:
        case = ElementTree.SubElement(suite, "testcase", classname=name, name=test)
        if outcome:
            ElementTree.SubElement(case, outcome, message=message).text = message
    ElementTree.SubElement(suite, "system-out").text = log
    ElementTree.indent(root)
    return '<?xml version="1.0" encoding="utf-8"?>\n' + NOT_IN_XML.sub("\ufffd", ElementTree.tostring(root, "unicode"))


def _parts(evaluation: Evaluation, text: Callable[[str], str], table: Callable[[Table], str]) -> list[str]:
    parts, variants = [], variants_beside(evaluation)
    if report := evaluation.report:
        rows = [(one.name, one.value, one.interval, one.baseline, one.delta) for one in figures_of(report)]
        rows.insert(0, ("Metric", "Now", "95% interval", "Baseline", "Change"))
        parts.append(table([row if report.baseline else row[:3] for row in rows]))
        if changes := _changes(evaluation):
            parts.append(table([("Since the baseline", "Line"), *changes]))
        if misses := explain(evaluation, missed_cases(evaluation)[:MISSES_SHOWN]):
            counts = ", ".join(f"{count:,} {cause}" for cause, count in report.causes.items())
            parts.append(text(f"Misses: {counts}. {report.look_at}"))
            listed = [(_short(miss.item_id), miss.cause, miss.change, describe(miss)) for miss in misses]
            parts.append(table([("Item", "Cause", "Change", "What differs"), *listed]))
        parts += map(text, notes_on(evaluation, variants))
    if variants:
        each = [
            (_title(one), one.state, percent(one.accuracy), percent(one.top_overlap), readable(one.pass_cost))
            for one in variants
        ]
        parts.append(table([("Variant", "Verdict", "Accuracy", "Overlap", "Cost of a pass"), *each]))
        cheapest = cheapest_passing(variants)
        parts.append(text(f"The cheapest that passes: {_title(cheapest)}." if cheapest else "No variant passes."))
    return parts


def _changes(evaluation: Evaluation) -> list[tuple[str, str]]:
    return [
        (f"{difference.name}: {change}", _short(line, 200))
        for difference in differences_from_baseline(evaluation)
        for change, line in [each for each in difference.lines if each[0]][:CHANGES_SHOWN]
    ]


def _title(evaluation: Evaluation) -> str:
    return evaluation.variant or "the suite's own"


def _short(value: object, most: int = 60) -> str:
    text = " ".join(cell(value).split()) or "empty"
    return text if len(text) <= most else text[: most - 1] + "…"
