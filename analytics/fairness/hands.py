"""A dataset's hands as dealt, with who held them and how their deals ended, a shard at a time."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from analytics.dataset import Dataset
from analytics.fairness.selection import WINNING_TEAMS, WITHOUT_LEVEL, WITHOUT_SEATS, WITHOUT_SUITS
from analytics.source import Source
from simulator.cards import PLAIN_RANKS, SEATS
from simulator.schema.columns import NULL

_NAMES = "_fairness_names"
_NUMBERS = "_fairness_seats"


@dataclass(frozen=True)
class DealtHands:
    """Some deals in the order in which they were dealt. An array has a row for each seat, or else one dimension."""

    once: np.ndarray
    twice: np.ndarray
    """The masks of `hands`, which are 0 for a hand that is not known."""
    straight_flush: np.ndarray
    """At face value."""
    player: np.ndarray
    """The place of the seat's player in the list of names, or NULL."""
    level: np.ndarray
    """The place of each deal's level in `PLAIN_RANKS`; 0 in a game without levels."""
    match_id: np.ndarray
    """NULL for a deal that is in no match."""
    score: np.ndarray
    """What team 0 won in each deal, or lost if it is negative; 0 where that is not known. In a deal without
    seats it is what the first hand won."""
    has_level: np.ndarray
    has_suits: np.ndarray
    has_seats: np.ndarray
    """Whether each deal's record gives them. If not, those that are stored are arbitrary."""


def named_players(run: Dataset, most: int) -> list[str]:
    """The names of the `most` players who have most seats, in the order in which `dealt_hands` numbers them."""
    run.connection.execute(
        f"""create or replace temp table {_NAMES} as
        select player, (row_number() over (order by count(*) desc, player) - 1)::smallint as number
        from {seated(run)} group by player order by number limit {most}"""
    )
    return [name for (name,) in run.connection.sql(f"select player from {_NAMES} order by number").fetchall()]


def dealt_hands(run: Dataset, *, trusts_suits: bool = True) -> Iterator[DealtHands]:
    """The deals of each shard in turn. Call `named_players` first: all other players count as unnamed."""
    source = run.source
    without_level = run.connection.sql(WITHOUT_LEVEL).fetchnumpy()["deal_id"]
    without_suits = run.connection.sql(WITHOUT_SUITS).fetchnumpy()["deal_id"]
    without_seats = run.connection.sql(WITHOUT_SEATS).fetchnumpy()["deal_id"]
    tagged = run.connection.sql(WINNING_TEAMS).fetchnumpy()
    won_by_team_0 = tagged["deal_id"][tagged["winner"] == 0]
    won_by_team_1 = tagged["deal_id"][tagged["winner"] == 1]
    run.connection.execute(
        f"""create or replace temp table {_NUMBERS} as
        select deal_id, seat, number from {seated(run)} join {_NAMES} using (player)"""
    )
    for shard in sorted(source.manifest.shards, key=lambda shard: shard.start):
        hands, deals = _rows(run, replace(source, manifest=replace(source.manifest, shards=[shard])))
        ids = np.sort(np.concatenate([hands["deal_id"], deals["deal_id"]]), kind="stable")
        ids = ids[np.diff(ids, prepend=NULL) != 0]
        if not len(ids):
            continue
        query = f"from {_NUMBERS} where deal_id between {ids[0]} and {ids[-1]}"
        seats = run.connection.sql(query).to_arrow_table()
        # A deal whose hands have been left out may still have its players.
        seats = seats.filter(ids[np.searchsorted(ids, seats["deal_id"])] == seats["deal_id"].to_numpy())
        at_hand = (hands["seat"].to_numpy(), np.searchsorted(ids, hands["deal_id"]))
        at_seat = (seats["seat"].to_numpy(), np.searchsorted(ids, seats["deal_id"]))
        at_deal = np.searchsorted(ids, deals["deal_id"])
        by_seat = (SEATS, len(ids))
        has_seats = ~np.isin(ids, without_seats)
        score = _laid_out(deals["score"], at_deal, len(ids)) * has_seats
        score[np.isin(ids, won_by_team_0)] = 1
        score[np.isin(ids, won_by_team_1)] = -1
        yield DealtHands(
            once=_laid_out(hands["held_once"], at_hand, by_seat),
            twice=_laid_out(hands["held_twice"], at_hand, by_seat),
            straight_flush=_laid_out(hands["straight_flush"], at_hand, by_seat),
            player=_laid_out(seats["number"], at_seat, by_seat, NULL),
            level=_laid_out(hands["level"], at_hand[1], len(ids)),
            match_id=_laid_out(deals["match_id"], at_deal, len(ids), NULL),
            score=score,
            has_level=~np.isin(ids, without_level),
            has_suits=~np.isin(ids, without_suits) & trusts_suits,
            has_seats=has_seats,
        )


def seated(run: Dataset) -> str:
    """The SQL for the named players' seats, to stand after `from`."""
    if "players" not in run.views:
        return "(select 0 as deal_id, 0 as seat, '' as player where false)"
    return "(select deal_id, seat, player from players where seat is not null and player is not null)"


def _rows(run: Dataset, source: Source) -> tuple[pa.Table, pa.Table]:
    """What it takes of `hands` and `deals`. They are read apart, since joining them costs more."""
    game = source.game
    level = "0" if game.first_level is None else f"strpos('{PLAIN_RANKS}', level) - 1"
    straight_flush = "coalesce(natural_straight_flush, false)" if game.suits_matter else "false"
    score = f"coalesce((1 - 2 * winner) * greatest({game.score_column}, 1), 0)"
    hands = f"""select deal_id, seat, held_once, held_twice, ({level})::tinyint as level,
        {straight_flush} as straight_flush from {source.stored_sql("hands")}"""
    deals = f"""select deal_id, coalesce(match_id, {NULL}) as match_id, {score} as score
        from {source.stored_sql("deals")}"""
    return run.connection.sql(hands).to_arrow_table(), run.connection.sql(deals).to_arrow_table()


def _laid_out(
    column: pa.ChunkedArray,
    places: np.ndarray | tuple[np.ndarray, ...],
    shape: int | tuple[int, int],
    gap: int = 0,
) -> np.ndarray:
    """An array with the column's values at their `places`, and `gap` elsewhere."""
    values = column.to_numpy()
    array = np.full(shape, gap, values.dtype)
    array[places] = values
    return array
