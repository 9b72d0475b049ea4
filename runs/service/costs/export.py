"""Spend as CSV: a row for each job, day and model."""

import csv

from django.contrib.auth.models import User
from django.http import HttpResponse

from runs.money import exact
from runs.service.costs.selection import JOB_COLUMNS, Selection
from runs.sources.item_files.own_exports import defuse_formula

HEADER = ["day", "run_id", "calls", "tokens", "cost_usd", "unconfirmed_usd", *JOB_COLUMNS, "model"]


def csv_response(viewer: User, selection: Selection) -> HttpResponse:
    name = f"costs-{selection.since}-to-{selection.until}.csv"
    file = HttpResponse(
        content_type="text/csv; charset=utf-8", headers={"Content-Disposition": f'attachment; filename="{name}"'}
    )
    named = [*(f"job__{column}" for column in JOB_COLUMNS.values()), "model"]
    rows = selection.spend(viewer).order_by("day", "id")
    file.write("\ufeff")  # Without it, Excel guesses the encoding.
    writer = csv.writer(file)
    writer.writerow(HEADER)
    for day, run_id, calls, tokens, cost, unconfirmed, *names in rows.values_list(
        "day", "job_id", "calls", "tokens", "cost", "unconfirmed", *named
    ).iterator():
        writer.writerow([day, run_id, calls, tokens, exact(cost), exact(unconfirmed), *map(defuse_formula, names)])
    return file
