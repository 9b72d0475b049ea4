"""The text of a PDF, a Word document or a text file."""

import io
import threading
from collections.abc import Iterator
from pathlib import PurePath
from typing import Any, BinaryIO

from runs.refusal import BadInput
from runs.sources.archives import Archive

DOCUMENT_SUFFIXES = (".pdf", ".docx", ".md", ".markdown", ".txt")
MAX_PDF_PAGES = 5000
BLOCK_BYTES = 4 * 2**20
MAX_DOCX_BYTES = 100 * 2**20
# Plain text such as “+ABCDEFGH” is valid in these, and would come out as Chinese.
LIKE_ASCII = ("utf-7", "hz")
_pdfium_is_not_thread_safe = threading.Lock()


def document_text(name: str, data: bytes) -> str:
    """Lines end in \\n. A name that is neither .pdf nor .docx is read as text."""
    read = {".pdf": _pdf_text, ".docx": _docx_text}.get(PurePath(name).suffix.lower(), decode_text)
    return read(name, data).replace("\r\n", "\n").replace("\r", "\n")


def decode_text(name: str, data: bytes) -> str:
    try:
        return open_text(name, io.BytesIO(data)).read()
    except UnicodeDecodeError:
        raise BadInput(f"{name} is not a text file.") from None


def open_text(name: str, file: BinaryIO) -> io.TextIOWrapper:
    """Decodes as it is read, with line ends as they were saved."""
    import chardet

    data = _telling_part(file)
    found = chardet.detect(
        data, max_bytes=len(data) or 1, prefer_superset=True, no_match_encoding=None, exclude_encodings=LIKE_ASCII
    )
    # A few control characters, such as a log's colours, are enough for a short text to be called binary.
    if found["encoding"] is None and b"\0" in data:
        raise BadInput(f"{name} is not a text file.")
    return io.TextIOWrapper(file, found["encoding"] or "utf-8", newline="")


def _telling_part(file: BinaryIO) -> bytes:
    """Plain ASCII says nothing of the encoding, and a long file's first accent may come late."""
    file.seek(0)
    part = file.read(BLOCK_BYTES)
    if part.isascii() and b"\0" not in part:
        part = next((block for block in iter(lambda: file.read(BLOCK_BYTES), b"") if not block.isascii()), part)
    part += file.read(BLOCK_BYTES)
    file.seek(0)
    return part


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
    from docx.oxml import parse_xml

    Archive(name, data, MAX_DOCX_BYTES)
    try:
        document = docx.Document(io.BytesIO(data))
        margins = [part for section in document.sections for part in (section.header, section.footer)]
        own_margins = [part._element for part in margins if not part.is_linked_to_previous]
        links = (link for link in document.part.rels.values() if link.reltype.endswith(("/footnotes", "/endnotes")))
        notes = [parse_xml(link.target_part.blob) for link in links]
    except Exception:  # python-docx passes on whatever its zip and XML layers raise.
        raise BadInput(f"{name} is damaged, or not a Word document.") from None
    lines = [line for part in (document.element.body, *own_margins) for line in _docx_lines(part)]
    return "\n".join(lines + [line for part in notes for line in _docx_lines(part) if line])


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
