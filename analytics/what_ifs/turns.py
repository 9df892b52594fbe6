"""What a what-if's conditions can name: a turn's position, and what else its mover knew."""

from simulator.games import Game
from simulator.schema.columns import Column, Table
from simulator.schema.views import views_of

KNOWN_BEFORE_PLAY = {
    "deals": (
        *("match_id", "deal_no", "leader", "tribute"),
        *("level", "level_no", "level_team", "level_before_0", "level_before_1"),
    ),
    "seats": ("team", "player"),
    "hands": (
        *("natural_bombs", "longest", "small_jokers", "big_jokers"),
        *("wilds", "natural_straight_flush", "straight_flush", "max_bombs", "yao"),
    ),
}
"""Columns of other views, of which a game may have only some. None tells the mover's future or another's cards."""


def turn_table(game: Game, *, of_returns: bool) -> Table:
    """The row that a condition sees: that of a turn, or of the return of a card for tribute."""
    views = views_of(game)
    if of_returns:
        position = [
            column for column in views["positions"].shown if column.name in ("deal_id", "turn", "seat")
        ]
        position += [column for column in views["tributes"].shown if column.name in ("payer", "paid")]
    else:
        position = views["positions"].shown
    known: list[Column] = []
    for view, names in KNOWN_BEFORE_PLAY.items():
        known += [column for column in views[view].shown if column.name in names]
    return Table("positions", "A turn that a what-if may pick.", (*position, *known))
