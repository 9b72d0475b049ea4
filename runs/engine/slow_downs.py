"""One worker's 429 slows them all."""

from runs.engine.transaction import Transaction
from runs.models.bulk import insert_rows
from runs.models.worker import SlowDown


def announce_slow_down(tx: Transaction, slow_down: SlowDown) -> None:
    if slow_down.until > tx.slow_down.until:
        row = {"id": 1, "until": slow_down.until, "over_limit": slow_down.over_limit, "cause": slow_down.cause}
        changes = ", ".join(f'"{name}" = excluded."{name}"' for name in list(row)[1:])
        insert_rows(tx.cursor, SlowDown, [row], f"ON CONFLICT (id) DO UPDATE SET {changes}")
        tx.slow_down = slow_down
