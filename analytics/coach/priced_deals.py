"""What a quick review takes from the view `prices`: each seat's result, and the moves to look at closely."""

import math
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from analytics.coach.moves import MadeMove
from analytics.coach.players import SeatResult
from analytics.dataset import Dataset
from analytics.pricing.players import NAME_OR_SEAT_SQL

_ROWS_AT_ONCE = 10_000


class PricedDeal(NamedTuple):
    deal_id: int
    level: str | None
    seats: list[SeatResult]


class PricedDecision(NamedTuple):
    """Where a row of `prices` belongs."""

    deal_id: int
    seat: int
    turn: int | None

    def is_move(self, move: MadeMove) -> bool:
        view = move.decision.view
        if self.turn is None:
            return view.seat == self.seat and view.stage in ("return", "snow")
        return view.stage == "play" and view.turn == self.turn


def priced_deals(run: Dataset, seats: str) -> Iterator[PricedDeal]:
    """The deals that have prices, in order, with the results of those seats that meet a condition on `players`.

    The cards are judged as play began. A seat's loss is hindsight, so its variance is that of its prices.
    """
    game = run.source.game
    level = "null::varchar" if game.first_level is None else "level"
    rows = run.sql(
        f"""with losses as (
            select deal_id, seat, round(sum(loss), 4) as loss, round(sum(loss * loss), 8) as variance
            from prices group by all
        ), openings as (
            select deal_id, seat as opener, expected_score from prices where turn = 0
        )
        select deal_id, {level}, {NAME_OR_SEAT_SQL}, loss, variance,
            if(seat % 2 = winner, 1, -1) * if(winner is null, null, {game.score_column}),
            if(seat % 2 = opener % 2, 1, -1) * expected_score
        from (from players where {seats}) join losses using (deal_id, seat)
        join openings using (deal_id) join deals using (deal_id)
        order by deal_id, seat"""
    )
    batches = rows.to_arrow_reader(_ROWS_AT_ONCE)
    each = (
        row
        for batch in batches
        for row in zip(*(column.to_pylist() for column in batch.columns), strict=True)
    )
    for (deal_id, level), own in groupby(each, key=lambda row: row[:2]):
        results = [
            SeatResult(player, loss, variance, math.nan if score is None else score, cards)
            for _, _, player, loss, variance, score, cards in own
        ]
        yield PricedDeal(deal_id, level, results)


def costliest_decisions(run: Dataset, seats: str, count: int) -> list[PricedDecision]:
    """The decisions of those seats that cost most in hindsight. Only a full price can show one to be a mistake."""
    rows = run.sql(
        f"""select deal_id, seat, turn from prices semi join (from players where {seats}) using (deal_id, seat)
        where loss > 0 order by loss desc, deal_id, seat, turn limit {count}"""
    )
    return [PricedDecision(*row) for row in rows.fetchall()]
