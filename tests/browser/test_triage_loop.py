import csv
import io

from playwright.sync_api import expect
from python_calamine import CalamineWorkbook

from tests.support.exports import jira_export


def answer(request):
    is_urgent = "down" in request.first
    return {"urgency": 3 if is_urgent else 1, "team": "engineering" if is_urgent else "support"}


def test_from_a_raw_jira_export_to_a_corrected_spreadsheet_without_json(provider, installation, page, tmp_path):
    provider.script = answer
    (tmp_path / "Jira.csv").write_text(jira_export(), newline="")
    installation.serve()
    page.goto(installation.link)

    page.goto(f"{installation.url}/runs/new/")
    page.get_by_label("Upload a file").set_input_files(tmp_path / "Jira.csv")
    expect(page.locator("#preview")).to_contain_text("Workers read: Summary, Description.")
    expect(page.get_by_label("Id column").locator("option:checked")).to_have_text("Issue key")

    page.get_by_role("link", name="New recipe").click()
    page.get_by_label("Recipe name").wait_for()
    page.go_back()
    expect(page.locator("#preview")).to_contain_text("Workers read: Summary, Description.")
    page.get_by_role("link", name="New recipe").click()
    page.get_by_label("Recipe name").fill("weekly")
    page.get_by_label("Instructions").fill("Triage one issue.")
    urgency = page.get_by_role("group", name="Field 1")
    urgency.get_by_label("Field name").fill("urgency")
    urgency.get_by_label("Kind").select_option("Whole number")
    urgency.get_by_label("Least").fill("1")
    urgency.get_by_label("Most").fill("3")
    page.get_by_role("button", name="Add a field").click()
    team = page.get_by_role("group", name="Field 2")
    team.get_by_label("Field name").fill("team")
    team.get_by_label("Values").fill("engineering: something is broken\nbilling: money is wrong\nsupport")
    team.get_by_label("Chart it").check()
    page.get_by_label("Rank by").fill("urgency")
    page.get_by_role("button", name="Save recipe").click()

    page.get_by_text("Workers read:").click()
    page.get_by_label("Comment (2)").check()
    expect(page.locator("#preview thead")).to_contain_text("Comment (2)")
    page.get_by_role("button", name="Try on 5 items").click()
    expect(page.locator("#trial tbody tr")).to_have_count(5)
    expect(page.locator("#trial [data-trial-running]")).to_have_count(0)
    page.get_by_role("button", name="Launch").click()

    rows = page.locator("#results tbody tr")
    expect(rows.first).to_contain_text("Checkout is down")
    assert len(provider.requests) == 8, "the five that were tried are reused"
    saves = []
    page.on("request", lambda request: request.method == "POST" and saves.append(request))
    for key in ("ArrowUp", "ArrowUp", "ArrowDown", "Enter"):
        page.get_by_label("team of OPS-3").press(key)
    expect(page.locator("#results")).to_contain_text("was support")
    assert len(saves) == 1, "the values on the way are not saved"
    expect(page.get_by_label("team of OPS-3")).to_be_focused()
    page.get_by_role("button", name="Use as example").click()
    expect(page.get_by_role("button", name="Use as example")).to_have_attribute("aria-pressed", "true")
    page.locator(".bars").get_by_role("link", name="billing").click()
    expect(rows).to_have_count(1)
    expect(page.get_by_label("team of OPS-3")).to_have_value("billing")
    page.get_by_role("link", name="team: billing").click()
    expect(rows).to_have_count(8)

    with page.expect_download() as download:
        page.get_by_role("link", name="Excel").click()
    header, *cells = (
        CalamineWorkbook.from_filelike(io.BytesIO(download.value.path().read_bytes()))
        .get_sheet_by_index(0, load_merged_cells=False)
        .to_python()
    )
    _, *original = csv.reader(io.StringIO(jira_export(), newline=""))
    assert sorted(row[: len(original[0])] for row in cells) == sorted(original)
    corrected = next(dict(zip(header, row, strict=True)) for row in cells if "OPS-3" in row)
    assert (corrected["team"], corrected["urgency"], corrected["result_corrected"]) == ("billing", 1, "team")
