"""The reader that needs no model: it searches, and quotes the lines that match best."""

import re

from runs.sources.citations import Citation, Claim, check_claims
from runs.sources.contents import Contents, open_snapshot
from runs.sources.manifest import COMMIT, ISSUE
from runs.sources.outline import definitions, is_prose
from runs.sources.search import Passage, search
from runs.sources.search.terms import terms
from runs.strategies.research.findings import Finding, ReaderReport, Reading
from runs.strategies.research.plan import Assignment, Brief, Part, ResearchPlan

BEST_PASSAGES, PART_PASSAGES = 8, 3
QUOTE_LINES, QUOTE_CHARACTERS = 12, 1500
TEST_PATH = re.compile(r"(^|/)(tests?|specs?|__tests__)/|(^|/)(test_|conftest\.)|[._](test|spec)\.\w+$|/tests\.py$")
BY_WORDS_ALONE = (
    "They were matched by words alone, because the embedding model could not be downloaded. "
    "To match by meaning too, connect to huggingface.co once and run this again."
)


def extract(task: Assignment) -> ReaderReport:
    contents, brief = open_snapshot(task.snapshot_id), task.brief
    wanted = set(terms(_query(brief)))
    notice = ""
    if brief.part == "all":
        ranking = search(task.snapshot_id, _query(brief))
        # Tests repeat a question's words more than the code that answers it does.
        found = sorted(ranking.passages, key=lambda each: "test" not in wanted and part_of(each.path) == "tests")
        passages, files = found[:BEST_PASSAGES], ranking.files
        if contents.is_mostly_prose and len(found) > 1 and not ranking.semantic:
            notice = BY_WORDS_ALONE
    else:
        passages = _passages_in(contents, brief, wanted)
        files = [passage.path for passage in passages]
    checked = check_claims(task.snapshot_id, [_claim(contents, passage, wanted) for passage in passages])
    claims = [Finding(**claim.model_dump()) for claim in checked.passed]
    return ReaderReport(claims=claims, files=list(dict.fromkeys(files)), notice=notice)


def ranked_files(plan: ResearchPlan, snapshot_id: str, first: Reading) -> list[str]:
    """The ranking for the whole question, which the first reader usually has already."""
    if first.report and (_query(plan.briefs[0]), plan.briefs[0].part) == (plan.question, "all"):
        return first.report.files
    return search(snapshot_id, plan.question).files


def part_of(path: str) -> Part:
    if path.startswith((COMMIT, ISSUE)):
        return "commits" if path.startswith(COMMIT) else "issues"
    return "tests" if TEST_PATH.search(path) else "docs" if is_prose(path) else "code"


def _query(brief: Brief) -> str:
    return brief.query or brief.question


def _passages_in(contents: Contents, brief: Brief, wanted: set[str]) -> list[Passage]:
    """Some passage of a part always ranks first, so one that shares a single word with a longer query is left out."""
    paths = {path for path in contents.documents if part_of(path) == brief.part}
    if not paths:
        return []
    found = search(contents.snapshot.id, _query(brief), semantic=False, among=paths.__contains__).passages
    enough = 1 if len(wanted) < 3 else 2
    return [each for each in found if len(wanted.intersection(terms(each.text))) >= enough][:PART_PASSAGES]


def _claim(contents: Contents, passage: Passage, wanted: set[str]) -> Claim:
    """Its text is only a label: the definition or heading that the quote belongs to."""
    lines = passage.text.split("\n")
    hits = [wanted.intersection(terms(line)) for line in lines]

    def merit(start: int) -> tuple[int, bool]:
        return len(set().union(*hits[start : start + QUOTE_LINES])), bool(hits[start])

    start = max(range(len(lines)), key=merit) if len(lines) > QUOTE_LINES else 0
    first = passage.start_line + start
    quote = _shortened("\n".join(lines[start : start + QUOTE_LINES]), wanted)
    last = min(first + QUOTE_LINES - 1, passage.end_line)
    name = _subject(contents, passage.path, first, last)
    citation = Citation(path=passage.path, start_line=first, end_line=last, quote=quote)
    return Claim(text=f"{name}, in {passage.path}" if name else passage.path, citations=[citation])


def _subject(contents: Contents, path: str, first: int, last: int) -> str:
    """The heading above these lines, or the definition that they are indented under, or else the first among them."""
    lines, found = contents.lines(path), list(definitions(path, contents.text(path)))

    def indent(line: int) -> int:
        return len(lines[line - 1]) - len(lines[line - 1].lstrip())

    def encloses(line: int) -> bool:
        return is_prose(path) or indent(line) < indent(first)

    first = next((line for line in range(first, last) if lines[line - 1].strip()), last)
    above = [name for line, name in found if line == first or (line < first and encloses(line))]
    return above[-1] if above else next((name for line, name in found if first <= line <= last), "")


def _shortened(text: str, wanted: set[str]) -> str:
    """A paragraph of a document, or minified code, is one very long line."""
    if len(text) <= QUOTE_CHARACTERS:
        return text
    words = list(re.finditer(r"\w+", text))
    hit = next((word.start() for word in words if wanted.intersection(terms(word[0]))), 0)
    near = [word for word in words if hit - 200 <= word.start() and word.end() <= hit - 200 + QUOTE_CHARACTERS]
    return text[near[0].start() : near[-1].end()] if near else ""
