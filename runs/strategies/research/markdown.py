"""An answer and its readers' reports as Markdown."""

import re
from collections.abc import Iterator, Sequence
from textwrap import dedent, indent

from runs.models import Run
from runs.sources.citations import Citation, RejectedClaim
from runs.strategies.research.findings import Finding, Findings, Reading
from runs.strategies.research.plan import ResearchPlan

MARKUP = re.compile(r"[\\`*\[\]<>]|^[#+-]|(?<!\w)_|_(?!\w)")
# Outside code, these could load a remote image or run a script in whatever shows the file.
CODE_OR_EMBED = re.compile(r"(^```[^`\n]*\n.*?^```$|`[^`\n]+`)|\\.|(<|!(?=\[))", re.DOTALL | re.MULTILINE)


def answer_markdown(run: Run) -> str:
    plan, findings = ResearchPlan.model_validate(run.spec), Findings.model_validate(run.output)
    blocks = [f"# {_plain(run.label)}", _about(run, plan)]
    if plan.question != run.label:
        blocks.append(_fenced(plan.question))
    if run.reason:
        blocks.append(f"**Partial.** {_plain(run.reason)}")
    blocks += [_prose(findings.answer), *_evidence(findings.claims, findings.rejected_claims, findings.gaps)]
    blocks += _listed("Files", findings.files)
    return "\n\n".join(blocks) + "\n"


def report_markdown(run: Run, reading: Reading) -> str:
    blocks = [f"# {_plain(reading.title)}", f"Wave {reading.wave} of run {run.id}: {_plain(run.label)}"]
    if reading.question != reading.title:
        blocks.append(f"Brief: {_plain(reading.question)}")
    if (report := reading.report) is None:
        return "\n\n".join([*blocks, f"This reader did not finish. {_plain(reading.reason)}\n"])
    if report.summary:
        blocks.append(f"Contract: {report.verdict.state}. {_plain(report.verdict.breach)}".strip())
    for title, text in report.summary.items():
        blocks += [f"## {_plain(title)}", _prose(text)]
    blocks += _evidence(report.claims, report.rejected_claims, report.gaps)
    if report.long_report:
        blocks += ["## Long report", "These are the reader's own words, which were not checked."]
        blocks.append(_prose(report.long_report))
    return "\n\n".join(blocks) + "\n"


def _about(run: Run, plan: ResearchPlan) -> str:
    commit = f" at commit {run.output['commit'][:12]}" if run.output["commit"] else ""
    reader = plan.reader.id if plan.reader else "the extractive reader"
    return _plain(f"{plan.project_name}{commit}, read by {reader} on {run.created_at:%Y-%m-%d}. Run {run.id}.")


def _evidence(claims: Sequence[Finding], rejected: Sequence[RejectedClaim], gaps: list[str]) -> Iterator[str]:
    if claims:
        yield "## Evidence"
    for number, claim in enumerate(claims, 1):
        yield f"{number}. {_plain(claim.text)}" + f" ({claim.support})" * bool(claim.support)
        for citation in claim.citations:
            yield indent(f"{_plain(_place(citation))}\n\n{_fenced(dedent(citation.quote))}", "    ")
    yield from _listed("Gaps", gaps)
    yield from _listed("Rejected claims, not used as evidence", [f"“{each.text}” {each.reason}" for each in rejected])


def _listed(title: str, entries: list[str]) -> list[str]:
    return [f"## {title}", "\n".join(f"- {_plain(entry)}" for entry in entries)] if entries else []


def _place(citation: Citation) -> str:
    return f"{citation.path}:{citation.start_line}-{citation.end_line}"


def _fenced(text: str) -> str:
    fence = "`" * max([3, *(len(ticks) + 1 for ticks in re.findall("`+", text))])
    return f"{fence}\n{text}\n{fence}"


def _plain(text: str) -> str:
    return MARKUP.sub(r"\\\g<0>", " ".join(text.split()))


def _prose(text: str) -> str:
    return CODE_OR_EMBED.sub(lambda match: f"\\{match[2]}" if match[2] else match[0], text)
