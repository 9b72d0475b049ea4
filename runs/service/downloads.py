"""An export as an HTTP response, for the page and the API."""

from collections.abc import AsyncIterator, Iterator

from asgiref.sync import sync_to_async
from django.core.handlers.asgi import ASGIRequest
from django.http import HttpRequest, StreamingHttpResponse
from django.utils.http import content_disposition_header
from django.utils.text import slugify

from runs.models import Run
from runs.service.exports import export_chunks, find_format
from runs.service.result_table import Selection


def download(request: HttpRequest, run: Run, format_name: str, selection: Selection) -> StreamingHttpResponse:
    chunks = export_chunks(run, format_name, selection)
    name = f"{slugify(run.label.replace('.', ' '))[:80]}-{run.id}.{format_name}"
    return StreamingHttpResponse(
        _one_by_one(chunks) if isinstance(request, ASGIRequest) else chunks,
        content_type=find_format(format_name).content_type,
        headers={"Content-Disposition": content_disposition_header(True, name) or ""},
    )


async def _one_by_one(chunks: Iterator[bytes]) -> AsyncIterator[bytes]:
    """Under ASGI, Django would gather a plain iterator in memory before it sent anything."""
    while (chunk := await sync_to_async(lambda: next(chunks, None))()) is not None:
        yield chunk
