"""Issues and pull requests from `gh issue list --json` or `gh pr list --json`, each as a document."""

from typing import Any

import orjson
from pydantic import BaseModel, Field

from runs.refusal import BadInput, parse
from runs.sources.blobs import BlobWriter
from runs.sources.capture.intake import MAX_TEXT_BYTES
from runs.sources.capture.secrets import without_secrets
from runs.sources.documents import decode_text
from runs.sources.manifest import ISSUE

MAX_ISSUES = 20_000
HOW = "Export with: gh issue list --state all --limit 1000 --json number,title,body,state,author,labels,comments,url"


class Person(BaseModel):
    login: str | None = None


class Label(BaseModel):
    name: str


class Comment(BaseModel):
    author: Person | None = None
    body: str | None = None
    created_at: str | None = Field(None, alias="createdAt")

    @property
    def byline(self) -> str:
        return f"{(self.author and self.author.login) or 'unknown'} {(self.created_at or '')[:10]}".strip()


class Issue(Comment):
    number: int = Field(ge=0, lt=10**12)
    title: str
    state: str | None = None
    url: str | None = None
    labels: list[Label] | None = None
    comments: list[Comment] | int | None = None
    reviews: list[Comment] | None = None

    @property
    def document(self) -> str:
        kind = "Pull request" if "/pull/" in (self.url or "") else "Issue"
        facts = {
            "State": self.state,
            "Author": self.author and self.byline,
            "Labels": ", ".join(label.name for label in self.labels or []),
            "URL": self.url,
        }
        head = [f"# {kind} {self.number}: {self.title}", *(f"{name}: {fact}" for name, fact in facts.items() if fact)]
        replies = [*(self.comments if isinstance(self.comments, list) else []), *(self.reviews or [])]
        parts = ["\n".join(head), self.body, *(f"## {reply.byline}\n{reply.body}" for reply in replies if reply.body)]
        text = "\n\n".join(without_secrets(part) for part in parts if part)
        return text.replace("\r\n", "\n").replace("\0", "")[:MAX_TEXT_BYTES] + "\n"


def store_issues(project_id: str, name: str, data: bytes) -> dict[str, str]:
    """The digest of each issue's document, by its path."""
    rows = _rows(name, data)
    if len(rows) > MAX_ISSUES:
        raise BadInput(f"{name} holds {len(rows):,} issues, and the limit is {MAX_ISSUES:,}.")
    issues = []
    for position, row in enumerate(rows, 1):
        try:
            issues.append(parse(Issue, row))
        except BadInput as refusal:
            raise BadInput(f"{name}, entry {position}: {refusal.detail} {HOW}") from None
    blobs = BlobWriter(project_id)
    digests = {f"{ISSUE}{issue.number}": blobs.add(issue.document.encode()) for issue in issues}
    blobs.flush()
    return digests


def _rows(name: str, data: bytes) -> list[Any]:
    try:
        parsed = orjson.loads(decode_text(name, data))
    except orjson.JSONDecodeError as error:
        raise BadInput(f"{name} is not JSON (line {error.lineno}). {HOW}") from None
    if not parsed:
        raise BadInput(f"{name} holds no issues. {HOW}")
    return parsed if isinstance(parsed, list) else [parsed]
