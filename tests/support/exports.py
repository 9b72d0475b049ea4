"""Files shaped as other programs write them."""

import csv
import io
import zipfile
from xml.sax.saxutils import escape

from runs.service.exports.xlsx import MAIN, PARTS, RELATIONS

SUMMARIES = [
    "Typo on the pricing page",
    "Dark mode, please",
    "Charged twice in March",
    "=SUM() shows in the report title",
    "Checkout is down",
    'The "Save" button is grey',
    "Übersetzung fehlt",
    "How do I add a colleague?",
]


def csv_text(rows, **dialect):
    file = io.StringIO()
    csv.writer(file, **dialect).writerows(rows)
    return file.getvalue()


def jira_export():
    """As Jira Cloud writes it: a column for each comment under one name, and cells of several lines."""
    header = ["Summary", "Issue key", "Issue id", "Σ Time Spent", "Description", "Comment", "Comment", "Status"]
    rows = (
        [
            summary,
            f"OPS-{n}",
            f"0{n}0",
            "",
            f"h2. Steps\n\n- open page {n}\n- wait",
            f"1/Jan/27;ab{n};Seen",
            "+1",
            "To Do",
        ]
        for n, summary in enumerate(SUMMARIES, 1)
    )
    return csv_text([header, *rows])


def zipped(files):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return file.getvalue()


def pdf(text):
    """One page, with this line of text or with none."""
    stream = f"BT /F 12 Tf 20 100 Td ({text}) Tj ET" if text else ""
    font = "<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 400 200]/Contents 4 0 R/Resources{font}>>",
        f"<</Length {len(stream)}>>stream\n{stream}\nendstream",
    ]
    body = "".join(f"{number} 0 obj\n{part}\nendobj\n" for number, part in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R>>\n%%EOF".encode()


def workbook(sheets, *letters):
    """A cell is text, a number, or `(number, "padded")` for one that is formatted as 00000."""

    def cell(place, value):
        if isinstance(value, str):
            return f'<c r="{place}" t="inlineStr"><is><t>{escape(value)}</t></is></c>'
        number, style = (value[0], 1) if isinstance(value, tuple) else (value, 0)
        return f'<c r="{place}" s="{style}"><v>{number}</v></c>'

    def sheet(rows):
        cells = (
            "".join(map(cell, (f"{letter}{n}" for letter in letters or "ABCDEF"), row)) for n, row in enumerate(rows, 1)
        )
        return f"<worksheet {MAIN}><sheetData>{''.join(f'<row>{row}</row>' for row in cells)}</sheetData></worksheet>"

    names = "".join(f'<sheet name="{name}" sheetId="{n}" r:id="r{n}"/>' for n, name in enumerate(sheets, 1))
    links = "".join(
        f'<Relationship Id="r{n}" Type="{RELATIONS}/worksheet" Target="worksheets/{n}.xml"/>'
        for n in range(1, len(sheets) + 1)
    )
    parts = {
        "xl/workbook.xml": f'<workbook {MAIN} xmlns:r="{RELATIONS}"><sheets>{names}</sheets></workbook>',
        "xl/_rels/workbook.xml.rels": f"<Relationships>{links}</Relationships>",
        "xl/styles.xml": f'<styleSheet {MAIN}><numFmts><numFmt numFmtId="164" formatCode="00000"/></numFmts>'
        '<cellXfs><xf numFmtId="0"/><xf numFmtId="164"/></cellXfs></styleSheet>',
    }
    return zipped(PARTS | parts | {f"xl/worksheets/{n}.xml": sheet(rows) for n, rows in enumerate(sheets.values(), 1)})
