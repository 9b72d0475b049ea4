from playwright.sync_api import expect

from runs.money import readable
from tests.support.maps import tickets

A_WEEK_PASSES = """
from datetime import timedelta
from django.utils import timezone
from runs.models import Spend
Spend.objects.update(day=timezone.now().date() - timedelta(days=7))
"""


def test_lower_a_cap_be_refused_and_find_last_weeks_spend(provider, newcomer, tmp_path):
    (tmp_path / "week.csv").write_text(tickets(40))
    assert newcomer.installation.run("map", "week.csv", "--recipe", "triage").returncode == 0
    assert newcomer.installation.run("manage", "shell", "-c", A_WEEK_PASSES).returncode == 0
    newcomer.arrive()

    newcomer.go("Settings")
    newcomer.follow("Change the caps")
    newcomer.page.get_by_label("Job cap").fill("0.0005")
    newcomer.press("Save")
    newcomer.page.get_by_text("changed successfully").wait_for()
    newcomer.look("3-caps")

    newcomer.page.goto(newcomer.installation.url)
    newcomer.pick("map")
    typed = "\n".join(f"Parcel {number} is late" for number in range(50))
    newcomer.field("Or paste items, one on each line").fill(typed)
    newcomer.sees("over the cap of $0.0005", "#quote")
    with newcomer.page.expect_navigation():
        newcomer.press("Launch")
    newcomer.sees("would fit", "#quote")
    newcomer.sees("an admin would first have to allow", "#quote")
    expect(newcomer.field("Or paste items, one on each line")).to_have_value(typed)
    newcomer.look("3-refused")

    newcomer.go("Costs")
    newcomer.follow("Last week")
    newcomer.sees("Last week", "[aria-label=Period] [aria-current]")
    expect(newcomer.page.locator("#spent")).to_have_text(readable(int(provider.bill)))
    newcomer.look("3-costs")
    newcomer.page.locator("#spent").click()
    newcomer.sees("week.csv")
