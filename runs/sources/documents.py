"""The text of a PDF, a Word document or a text file."""

import io
import threading
from collections.abc import Iterator
from pathlib import PurePath
from typing import Any

from runs.refusal import BadInput
from runs.sources.archives import Archive

DOCUMENT_SUFFIXES = (".pdf", ".docx", ".md", ".markdown", ".txt")
MAX_PDF_PAGES = 5000
MAX_DOCX_BYTES = 100 * 2**20
_pdfium_is_not_thread_safe = threading.Lock()


def document_text(name: str, data: bytes) -> str:
    """Lines end in \\n. A name that is neither .pdf nor .docx is read as text."""
    read = {".pdf": _pdf_text, ".docx": _docx_text}.get(PurePath(name).suffix.lower(), decode_text)
    return read(name, data).replace("\r\n", "\n").replace("\r", "\n")


def decode_text(name: str, data: bytes) -> str:
    try:
        return open_text(name, data).read()
    except UnicodeDecodeError:
        raise BadInput(f"{name} is not a text file.") from None


def open_text(name: str, data: bytes) -> io.TextIOWrapper:
    """Decodes as it is read, with line ends as they were saved."""
    import chardet

    encoding = chardet.detect(data, max_bytes=len(data) or 1, prefer_superset=True, no_match_encoding=None)["encoding"]
    if encoding is None:
        raise BadInput(f"{name} is not a text file, or is full of control characters.")
    return io.TextIOWrapper(io.BytesIO(data), encoding, newline="")


def _pdf_text(name: str, data: bytes) -> str:
    import pypdfium2

    with _pdfium_is_not_thread_safe:
        try:
            with pypdfium2.PdfDocument(data) as pdf:
                if len(pdf) > MAX_PDF_PAGES:
                    raise BadInput(f"{name} has {len(pdf):,} pages, and the limit is {MAX_PDF_PAGES:,}.")
                text = "\n\n".join(map(_page_text, pdf))
        except pypdfium2.PdfiumError:
            raise BadInput(f"{name} is damaged, locked with a password, or not a PDF.") from None
    if not text.strip():
        raise BadInput(f"{name} has no text. If it is a scan, run it through OCR first.")
    return text


def _page_text(page: Any) -> str:
    text = page.get_textpage().get_text_bounded()
    page.close()
    # PDFium marks a hyphen at the end of a line with a control character.
    return text.replace("\x02", "-")


def _docx_text(name: str, data: bytes) -> str:
    import docx

    Archive(name, data, MAX_DOCX_BYTES)
    try:
        document = docx.Document(io.BytesIO(data))
        margins = [part for section in document.sections for part in (section.header, section.footer)]
        own_margins = [part._element for part in margins if not part.is_linked_to_previous]
    except Exception:  # python-docx passes on whatever its zip and XML layers raise.
        raise BadInput(f"{name} is damaged, or not a Word document.") from None
    return "\n".join(line for part in (document.element.body, *own_margins) for line in _docx_lines(part))


def _docx_lines(element: Any) -> Iterator[str]:
    """Walks the XML, since python-docx's own text leaves out tracked insertions, form fields and text boxes."""
    for child in element.iterchildren("{*}*"):
        match child.tag.rpartition("}")[2]:
            case "p":
                yield "".join(_docx_lines(child))
            case "tr":
                yield " | ".join(_docx_lines(child))
            case "tc" | "txbxContent":
                yield " ".join(_docx_lines(child))
            case "t" | "tab" | "br" | "cr" | "noBreakHyphen":
                yield str(child)
            case "pPr" | "del" | "moveFrom" | "Fallback":
                pass
            case _:
                yield from _docx_lines(child)
