"""The least and the most that a measure can be, so that no interval runs past what is possible."""

import math

from simulator.cards import HAND_SIZE
from simulator.games import Game
from simulator.schema.options import Rules

Limits = dict[str, tuple[float, float]]

_COUNTS = ("passes", "turns_taken", "minutes", "bombs_in_deal")
_OF_MATCHES = ("minutes_a_match", "largest_deficit", "winning_margin")
_COUNTS_FROM_ONE = ("turns", "deals", "deals_a_match", "longest_streak")
_POINTS = ("points", "points_0", "points_1", "loser_points_at_win")
_POINTS_IN_THE_PACK = 200


def limits_of(game: Game, rules: Rules) -> Limits:
    """The limits of measures, by their names in the views and the studies. A score may be either team's."""
    largest = rules.largest_score()
    most_bombs = HAND_SIZE // game.sql.BOMB_SIZE
    return {
        **dict.fromkeys((*_COUNTS, *_OF_MATCHES), (0, math.inf)),
        **dict.fromkeys(_COUNTS_FROM_ONE, (1, math.inf)),
        **dict.fromkeys(_POINTS, (0, _POINTS_IN_THE_PACK)),
        **dict.fromkeys(("natural_bombs", "max_bombs", "bombs_played"), (0, most_bombs)),
        **dict.fromkeys(("wilds", "small_jokers", "big_jokers", "bombs_added"), (0, 2)),
        **dict.fromkeys(("n_cards", "cards_left", "fewest_plays"), (0, HAND_SIZE)),
        **dict.fromkeys(("longest", "yao"), (0, 8)),
        **dict.fromkeys(("score", "debtors_score"), (-largest, largest)),
        "jokers": (0, 4),
        "place": (1, 4),
        "gain": (1, largest),
    }
