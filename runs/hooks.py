"""Where an app above this one adds to its pages. Entries are dotted paths, so that start-up imports none of them."""

from typing import Any

from django.utils.module_loading import import_string


class Hook(list[str]):
    def collect(self, *arguments: Any) -> list[Any]:
        """Each entry returns a list, and these are joined."""
        return [result for path in self for result in import_string(path)(*arguments)]


# (user, proposal) -> list[Advice], shown beside a quote.
QUOTE_ADVICE = Hook()
# (request, run) -> list of rendered HTML, shown under a run's heading.
RUN_PANELS = Hook()
# () -> ids of jobs that may be neither trimmed nor deleted, such as goldens and baselines.
KEPT_RUNS = Hook()
# (root id) -> [], to remove what points at a job that is about to be deleted.
BEFORE_DELETING_JOB = Hook()
# (user, corrections.Case) -> the names of the goldens that now hold the item.
KEEP_AS_TEST = Hook()
# (user, corrections.Case) -> the names of the goldens that held an item with the same text, and no longer do.
FORGET_TEST = Hook()
