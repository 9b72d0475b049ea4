"""Small maps for tests of any part."""

SCHEMA = {"type": "object", "required": ["sev"], "properties": {"sev": {"type": "integer", "minimum": 1, "maximum": 3}}}
REDUCE = {"sort": ["-sev"], "buckets": ["sev"], "top": 3}
MODEL_RECIPE = {"instructions": "Rate how urgent the ticket is.", "schema": SCHEMA, "reduce": REDUCE}
RULES_RECIPE = {
    "worker": "rules",
    "schema": SCHEMA,
    "rules": [
        {"match": "fire|500|prod", "set": {"sev": 3}},
        {"match": "refund|invoice", "set": {"sev": 2}},
        {"set": {"sev": 1}},
    ],
    "reduce": REDUCE,
}
FIVE_TICKETS = """id,text
a,Production is on FIRE
b,A question about my invoice
c,Typo on the about page
d,My refund never arrived
e,API 500 on every call
"""


def tickets(count):
    return "id,text\n" + "".join(f"t{number},Ticket {number}\n" for number in range(count))


def number_in(request):
    return int(request.first.split()[-1])


def rate_by_number(request):
    return {"sev": number_in(request) % 3 + 1}


def map_spec(api, items, recipe=MODEL_RECIPE, **options):
    """`items` is a count of numbered tickets, or CSV text."""
    dataset = api.upload(tickets(items) if isinstance(items, int) else items)
    return {"kind": "map", "dataset": dataset, "recipe": recipe, **options}
