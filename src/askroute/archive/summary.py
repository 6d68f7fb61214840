"""What an archive holds, as JSON-ready values."""

from typing import Any

from askroute.archive.fitting import needs_refit
from askroute.archive.live import LiveModel, damaged
from askroute.errors import ArchiveError
from askroute.store import FORMAT_VERSION, Store, Transaction


def counts(transaction: Transaction) -> dict[str, int]:
    entries = transaction.entries
    return {
        "entries": entries.count(),
        "answers": entries.count_answers(),
        "categories": len(entries.categories()),
        "tickets": transaction.tickets.count(),
        "traffic": transaction.traffic.count(),
        "review": transaction.queue.count() + transaction.tickets.count_proposals(),
        "revision": transaction.revision,
        "edits_since_fit": entries.count_changes(since=transaction.generation.revision),
    }


def info(store: Store, live: LiveModel) -> dict[str, Any]:
    """Damage to the model is reported under `problem`, not raised."""
    with store.read() as transaction:
        generation = transaction.generation
        facts = {
            "location": store.location,
            "format_version": FORMAT_VERSION,
            **counts(transaction),
            "needs_refit": needs_refit(transaction),
            "fitted_at": generation.fitted_at,
            "generation": generation.name,
            "model_bytes": sum(size for _, size in generation.files.values()),
            "settings": transaction.get("settings"),
            "columns": transaction.get("columns"),
        }
    try:
        if problem := store.fetch(generation, thorough=True):
            with store.read() as transaction:
                if transaction.generation == generation:
                    raise damaged(store, problem)
        return facts | {"model": live.use(lambda model: model.describe()), "problem": None}
    except ArchiveError as error:
        return facts | {"model": None, "problem": str(error)}
