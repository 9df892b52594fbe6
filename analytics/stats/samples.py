"""Seeded samples of a dataset's deals."""

from simulator.errors import checked_seed, whole_number
from simulator.language import Message

DEFAULT_SAMPLE = 20_000


def drawn(size: int, seed: int) -> str:
    """The end of a query that keeps a uniform sample of its rows, by their `deal_id`."""
    size = whole_number(Message("the sample"), size)
    seed = checked_seed(seed)
    # DuckDB only xors a second argument into a hash, so that two seeds there could draw the same deals.
    return f"order by hash(xor(deal_id, {seed}), 0) limit {size}"
