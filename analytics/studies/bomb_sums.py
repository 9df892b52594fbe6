"""The observations of the bombs study, from one pass over the stored columns."""

from collections.abc import Iterator
from functools import cached_property, partial

import numpy as np

from analytics.exact.tables import exact_odds_of
from analytics.stats.shard_sums import ShardSums
from analytics.studies.bomb_turns import Turns, rungs_of
from analytics.studies.context import StudyContext
from analytics.studies.shard_arrays import ShardArrays, each_shard
from simulator.cards import BIG_JOKER, CARD_BITS, PLAIN_RANKS, SEATS, SMALL_JOKER
from simulator.games import Game
from simulator.schema.columns import NULL

FATES = ("played", "broken up", "died in hand")
LARGEST_LEAD = 5
"""Greater leads in bombs are counted with this one."""

_RANKS = len(PLAIN_RANKS)
_EACH_RANK = sum(1 << 4 * rank for rank in range(_RANKS))
"""A hand's counts are one number, with four bits for each rank."""


def sum_bombs(context: StudyContext) -> ShardSums:
    sums = ShardSums()
    for part in each_shard(context, partial(_sum_shard, context.game)):
        sums.merge(part)
    return sums


def _sum_shard(game: Game, shard: ShardArrays) -> ShardSums:
    sums = ShardSums()
    for part in shard.parts():
        _add_part(sums, game, part)
    return sums


def _add_part(sums: ShardSums, game: Game, shard: ShardArrays) -> None:
    hands = _Hands(game, shard) if shard.has("hands") else None
    if hands:
        _dealt(sums, hands)
        (_guandan_hands if "max_bombs" in hands.bombs else _paoyao_hands)(sums, hands)
    if hands and shard.has("deals"):
        _advantage(sums, hands)
    watched = np.zeros(SEATS * len(shard.deal_ids), np.int64)
    if hands and shard.has("seats"):
        _played(sums, hands)
        watched[hands.keys] = hands.held * hands.never_out
    if shard.has("plays"):
        turns = Turns(game, shard, watched)
        _timing(sums, game, turns)
        if hands and shard.has("seats"):
            _fates(sums, hands, turns)


class _Hands:
    def __init__(self, game: Game, shard: ShardArrays) -> None:
        self.game, self.shard, self.number = game, shard, partial(shard.numbers, "hands")
        self.deal = shard.places("hands")
        self.units, self.unit = shard.units[0], shard.units[1][self.deal]
        self.masks = self.number("held_once"), self.number("held_twice")
        self.counts = _counts(self.masks[0]) + _counts(self.masks[1])
        stored = [column.name for column in game.tables["hands"].stored]
        self.bombs: dict[str, np.ndarray] = {
            n: self.number(n) for n in ("natural_bombs", "max_bombs") if n in stored
        }

    @cached_property
    def keys(self) -> np.ndarray:
        return self.shard.seat_keys("hands")

    @cached_property
    def held(self) -> np.ndarray:
        """The highest bit of each rank that is a natural bomb."""
        return _at_least(self.counts, exact_odds_of(self.game).SMALLEST_BOMB)

    @cached_property
    def never_out(self) -> np.ndarray:
        return self.of_seats("place") == NULL

    def copies(self, card: str) -> np.ndarray:
        once, twice = ((mask & 1 << CARD_BITS[card] > 0).view(np.int8) for mask in self.masks)
        return once + twice

    def of_seats(self, column: str) -> np.ndarray:
        """A column of `seats` for each hand."""
        values = np.full(SEATS * len(self.shard.deal_ids), NULL)
        values[self.shard.seat_keys("seats")] = self.shard.numbers("seats", column)
        return values[self.keys]


def _dealt(sums: ShardSums, hands: _Hands) -> None:
    seats = {name: values.reshape(-1, SEATS) for name, values in hands.bombs.items()}
    teams = {name: (values[:, :2] + values[:, 2:]).ravel() for name, values in seats.items()}
    tables = {name: values[::2] + values[1::2] for name, values in teams.items()}
    for per, bombs, step in (("hand", hands.bombs, 1), ("team", teams, 2), ("table", tables, SEATS)):
        sums.add(per, hands.units, hands.unit[::step].copy(), bombs, bombs["natural_bombs"])


def _guandan_hands(sums: ShardSums, hands: _Hands) -> None:
    codes, labels = hands.shard.labelled("hands", "level")
    level = np.array([PLAIN_RANKS.index(label) for label in labels])[codes]
    wilds, longest = hands.number("wilds"), hands.number("longest")
    flush, natural_flush = hands.number("straight_flush"), hands.number("natural_straight_flush")
    four_jokers = hands.copies(SMALL_JOKER) + hands.copies(BIG_JOKER) == 4
    # The wilds leave the level's rank, and can join any.
    naturals = hands.counts - (wilds.astype(np.int64) << 4 * level)
    ranks_with = {size: np.bitwise_count(_at_least(naturals, size)) for size in range(1, 9)}
    biggest = wilds + sum((count > 0).view(np.int8) for count in ranks_with.values())
    for question, size, flushes, most in (
        ("ladder", biggest, flush, 10),
        ("face_value", longest, natural_flush, 8),
    ):
        rungs = {f"bomb of {cards}": size >= cards for cards in range(4, most + 1)}
        sums.add(
            question, hands.units, hands.unit, rungs | {"straight flush": flushes, "four jokers": four_jokers}
        )
    # A wild completes a triple; failing that, two complete a pair.
    completed = np.minimum(wilds, ranks_with[3] - ranks_with[4])
    completed = np.maximum(completed, (wilds == 2) & (ranks_with[2] > ranks_with[3]))
    added = {
        "max_bombs": hands.bombs["max_bombs"],
        "bombs_added": ranks_with[4] + completed - hands.bombs["natural_bombs"],
        "straight_flush_added": flush & ~natural_flush,
    }
    sums.add("wilds", hands.units, hands.unit, added, by=(wilds, 3))
    sums.add("by_level", hands.units, hands.unit, hands.bombs | {"straight_flush": flush}, by=(level, _RANKS))


def _paoyao_hands(sums: ShardSums, hands: _Hands) -> None:
    longest, yao = hands.number("longest"), hands.number("yao")
    small, big = hands.copies(SMALL_JOKER), hands.copies(BIG_JOKER)

    def holds(rung: str) -> np.ndarray:
        if rung.startswith("bomb"):
            return longest >= int(rung[-1])
        if rung.endswith("A"):
            return yao >= rung.count("4")
        return (small >= rung.count("B")) & (big >= rung.count("R"))

    sums.add("ladder", hands.units, hands.unit, {rung: holds(rung) for rung in rungs_of(hands.game)})


def _advantage(sums: ShardSums, hands: _Hands) -> None:
    """A row for each deal in which one team was dealt more bombs."""
    deal, unit = hands.deal[::SEATS], hands.unit[::SEATS]
    margin = hands.bombs.get("max_bombs", hands.bombs["natural_bombs"]).reshape(-1, SEATS) @ [1, -1, 1, -1]
    winner, stake = (hands.shard.by_deal(column)[deal] for column in ("winner", hands.game.score_column))
    won, lead = (margin > 0) == (winner == 0), np.minimum(np.abs(margin), LARGEST_LEAD)
    decided = (margin != 0) & (winner != NULL)
    scored = decided & hands.shard.is_known(hands.game.score_column)[deal]
    for measure, values, rows in (("won", won, decided), ("score", np.where(won, stake, -stake), scored)):
        by = lead[rows], LARGEST_LEAD + 1
        sums.add(f"advantage {measure}", hands.units, unit[rows], {measure: values[rows]}, by=by)


def _played(sums: ShardSums, hands: _Hands) -> None:
    """A row for each seat in each finished deal."""
    bombs = hands.bombs | {"bombs_played": hands.of_seats("bombs_played")}
    rows = (hands.of_seats("won") != NULL) & (bombs["bombs_played"] != NULL)
    sums.add("played", hands.units, hands.unit[rows], {name: values[rows] for name, values in bombs.items()})


def _fates(sums: ShardSums, hands: _Hands, turns: Turns) -> None:
    """A row for each natural bomb, in the finished deals that have their turns."""
    followed = turns.has_first[hands.deal] & (hands.of_seats("won") != NULL)
    hand, rank = map(np.concatenate, zip(*_each_rank(hands.held * followed), strict=True))
    size, key = hands.counts[hand] >> 4 * rank & 15, hands.keys[hand]
    is_played = turns.bombed[key] & 8 << 4 * rank != 0
    doubtful = np.flatnonzero(~is_played & hands.never_out[hand])
    left = size[doubtful] - turns.cards_gone(key[doubtful], rank[doubtful])
    fate = (~is_played).astype(np.int8)
    fate[doubtful[left >= exact_odds_of(hands.game).SMALLEST_BOMB]] = 2
    sums.add("fates", hands.units, hands.unit[hand], {}, fate, by=(size, 9))


def _timing(sums: ShardSums, game: Game, turns: Turns) -> None:
    """A row for each play from the ladder, in a deal that has a winner."""
    shard, deal = turns.shard, turns.deal
    # Only a play from the ladder beats one.
    is_beaten = np.append((deal[1:] == deal[:-1]) & (turns.trick[1:] == turns.trick[:-1]), False)[: len(deal)]
    rows = (shard.by_deal("winner") != NULL)[deal]
    deal, units = deal[rows], shard.units[0]
    unit, by = shard.units[1][deal], (turns.rung[rows], len(rungs_of(game)))
    fifth = 1 + 5 * turns.turn[rows] // shard.by_deal("turns").astype(np.int16)[deal]
    sums.add("timing", units, unit, {}, fifth)
    sums.add("overbombed", units, unit, {"overbombed": is_beaten[rows]}, by=by)


def _counts(mask: np.ndarray) -> np.ndarray:
    """How many of its four bits each rank has set."""
    pairs = (mask & 5 * _EACH_RANK) + (mask >> 1 & 5 * _EACH_RANK)
    return (pairs & 3 * _EACH_RANK) + (pairs >> 2 & 3 * _EACH_RANK)


def _at_least(counts: np.ndarray, size: int) -> np.ndarray:
    """The highest bit of each rank that is held so often."""
    return (counts + (8 - size) * _EACH_RANK) & 8 * _EACH_RANK


def _each_rank(marks: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    for rank in range(_RANKS):
        hands = np.flatnonzero(marks & 8 << 4 * rank)
        yield hands, np.full(len(hands), rank)
