"""How the players of a dataset are named."""

from simulator.cards.notation import SEAT_NAMES
from simulator.schema.literals import literal

NAME_OR_SEAT_SQL = f"coalesce(nullif(player, ''), {literal(list(SEAT_NAMES))}[seat + 1])"
"""The name of a row of `seats`. A player without one goes by the seat's."""


def name_among(names: list[str], typed: str) -> str | None:
    """The name as typed, or else one that differs only in case and outer spaces."""
    if typed in names:
        return typed
    return next((name for name in names if name.casefold() == typed.strip().casefold()), None)
