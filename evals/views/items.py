from collections.abc import Iterable

from evals.models import Golden
from runs.sources.datasets import as_text, text_columns


def item_texts(golden: Golden, item_ids: Iterable[str], length: int = 200) -> dict[str, str]:
    """The beginning of each item, as it read when the golden was made."""
    dataset = golden.dataset
    columns = [column for column in text_columns(dataset) if column not in golden.compared]
    items = dataset.items.filter(item_id__in=list(item_ids)).values_list("item_id", "fields")
    return {
        item_id: "\n".join(filter(None, (as_text(fields.get(column))[:length] for column in columns)))[:length]
        for item_id, fields in items
    }
