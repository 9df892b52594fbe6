"""The orders in which ranks stand, as numbers in SQL. As text, ranks would sort alphabetically."""

from collections.abc import Mapping
from dataclasses import dataclass

from simulator.cards import PLAIN_RANKS

DEAL_LEVEL = "deal_level"
"""The SQL function that gives a deal's level from its id. Whoever makes the views defines it."""

_LOW_ACE = 1


@dataclass(frozen=True)
class RankOrder:
    """The values that a column of ranks can hold, and the number of each. A stronger rank has a higher number."""

    numbers: Mapping[str, int]
    """Each rank's number at face value, from low to high."""
    level_number: int | None = None
    """The number of the deal's level rank, where that rank leaves its place."""
    sequences: tuple[str, ...] = ()
    """The kinds of play in which the level rank keeps its place, and an ace that starts the play is low."""
    of_cards: bool = False
    """The column holds cards, such as `SK`, and their suits do not count."""

    @property
    def depends_on_deal(self) -> bool:
        return self.level_number is not None

    def face_sql(self, value: str) -> str:
        """The SQL for the number at face value of the expression `value`. It is null for other text."""
        ranks = {number: f"'{rank}'" for rank, number in self.numbers.items()}
        by_number = ", ".join(ranks.get(number, "'?'") for number in range(1, max(ranks) + 1))
        return f"list_position([{by_number}], {self._rank_sql(value)})"

    def number_sql(self, value: str, level: str, kind: str | None) -> str:
        """The SQL for the strength of `value`, given expressions for the deal's level and the play's kind."""
        face = self.face_sql(value)
        if not self.depends_on_deal:
            return face
        # A product and not a `case`, so that an unknown level gives null.
        is_level = f"({self._rank_sql(value)} = {level})::integer"
        in_a_set = f"({face} + {is_level} * ({self.level_number} - {face}))"
        if kind is None:
            return in_a_set
        sequences = ", ".join(f"'{name}'" for name in self.sequences)
        return f"if({kind} in ({sequences}), if({value} = 'A', {_LOW_ACE}, {face}), {in_a_set})"

    def _rank_sql(self, value: str) -> str:
        return f"right({value}, 1)" if self.of_cards else value


LEVEL_ORDER = RankOrder({rank: number for number, rank in enumerate(PLAIN_RANKS, 2)})
"""The levels, from 2 up to A."""
