"""A small project, and a script that plays its lead, readers and judge."""

import re

from tests.messages_server import Say

RETRY = '''"""Sends a request again when the server is busy."""

RETRY_DELAY_SECONDS = 7


def send_with_retry(request, attempts=3):
    for attempt in range(attempts):
        response = request.send()
        if response.status != 503:
            return response
        sleep(RETRY_DELAY_SECONDS * 2**attempt)
    raise TimeoutError("the harbour master gave up waiting for an answer from the lighthouse")
'''
FILES = {
    "app/retry.py": RETRY,
    "app/cache.py": "def cache_key(url, user):\n    return f'{user.id}:{url}'\n",
    "tests/test_retry.py": "def test_retry_delay_doubles():\n    assert delays(send_with_retry) == [7, 14, 28]\n",
    "docs/retrospective.md": "# The outage\n\nThe retry delay was zero, so we flooded the server.\n",
}
BRIEFS = ["Where is the delay set?", "Which statuses are retried?", "What happens at the end?"]


def claim(text, quote, line, path="app/retry.py"):
    last = line + quote.count("\n")
    return {"text": text, "citations": [{"path": path, "start_line": line, "end_line": last, "quote": quote}]}


DELAY = claim("The delay starts at seven seconds.", "RETRY_DELAY_SECONDS = 7", 3)
STATUS = claim("Only a 503 is retried.", "if response.status != 503:", 9)


def report(*claims, findings="It backs off.", gaps=(), long_report=""):
    summary = {"findings": findings, "caveats": "None."}
    return {"summary": summary, "claims": list(claims), "gaps": list(gaps), "long_report": long_report}


def spec(**fields):
    return {"kind": "research", "project": "demo", "question": "How are requests retried?", **fields}


def job_of(request):
    """One of reader, briefs, paragraphs and verdicts."""
    return "reader" if request.tools else next(iter(request.schema["properties"]))


def requests_of(provider, *jobs):
    return [request for request in provider.requests if job_of(request) in jobs]


def brief_of(request):
    return request.first.rpartition("Your brief: ")[2]


def is_repair(request):
    return "cannot be used" in request.last


def cite_all(request):
    numbers = sorted({int(number) for number in re.findall(r"^\[(\d+)\]", request.first, re.M)})
    return {"paragraphs": [{"text": "Requests are retried with a growing delay.", "claims": numbers}]}


def script(reader=lambda request: report(DELAY), **others):
    """Each reader opens the file and then gives `reader`'s reply. Other jobs are replaced by name."""
    jobs = {"briefs": lambda request: {"briefs": BRIEFS}, "paragraphs": cite_all, "reader": reader} | others

    def answer(request):
        if request.tools and request.turn == 1:
            return Say(tools=[("read_file", {"path": "app/retry.py"})])
        return jobs[job_of(request)](request)

    return answer
