"""Finding the situations that seem to cost each player most. Other deals must then price them."""

import math

import numpy as np
import pandas as pd

from analytics.dataset import Dataset
from analytics.pricing.situations import (
    DECISIONS_SQL,
    Circumstance,
    Situation,
    Slip,
    all_of,
    circumstances_of,
    slips_of,
)
from simulator.kernels.records import Array

MOST_SITUATIONS = 6
"""For each player."""
_MOST_CIRCUMSTANCES = 2
_LEAST_SHARE_KEPT = 2 / 3
"""Circumstances must leave so much of a slip's loss."""
_LEAST_LIFT = 0.15
"""A circumstance must hold a share of the loss that is so much larger than its share of the occasions."""
_STANDARD_ERRORS = 2
"""A slip whose loss is not so far above 0 is taken for noise."""


def costly_situations(run: Dataset, player_sql: str, where: str) -> dict[str, list[Situation]]:
    """For each player, the costliest situations among the decisions that meet a condition. None overlap.

    `player_sql` is the expression that names a decision's player.
    """
    slips = slips_of(run.source.game)
    circumstances = circumstances_of(run.source.game)
    occasions = list(dict.fromkeys(slip.occasion for slip in slips if slip.when))
    # Whole numbers add up alike in any order, so the same rows give the same situations.
    cells = run.sql(
        f"""select {player_sql} as name,
            {_first_met(occasions)} as occasion,
            {_first_met([all_of(slip.occasion, slip.better) for slip in slips])} as slip,
            {_bits_met([circumstance.sql for circumstance in circumstances])} as met,
            count(*) as decisions,
            sum((loss * 10000)::bigint)::double as total,
            sum((loss * 10000)::bigint * (loss * 10000)::bigint)::double as squares
        from {DECISIONS_SQL} where {where} group by all order by all"""
    ).df()

    found = {}
    for name, own in cells.groupby("name"):
        sums = own[own["slip"] >= 0].groupby("slip")[["total", "squares"]].sum()
        costs = {}
        for number, total, squares in sums.itertuples():
            if total <= _STANDARD_ERRORS * math.sqrt(squares):
                continue
            slip = slips[number]
            if not slip.when:
                costs[Situation(slip)] = total
                continue
            alike = own[own["occasion"] == occasions.index(slip.occasion)]
            situation, cost = _narrowed(slip, circumstances, alike, (alike["slip"] == number).to_numpy())
            costs[situation] = cost
        found[str(name)] = sorted(costs, key=costs.__getitem__, reverse=True)[:MOST_SITUATIONS]
    return found


def _narrowed(
    slip: Slip, circumstances: list[Circumstance], cells: pd.DataFrame, is_slip: Array
) -> tuple[Situation, float]:
    """Add to a slip, one at a time, the circumstances in which it costs most for each occasion.

    `cells` are the occasions, and `is_slip` marks those of the slip. Returns the situation and its loss.
    """
    meets = ((cells["met"].to_numpy()[:, None] >> np.arange(len(circumstances))) & 1).astype(bool)
    occasions = cells["decisions"].to_numpy()
    losses = cells["total"].to_numpy() * is_slip
    least_loss = _LEAST_SHARE_KEPT * losses.sum()
    chosen = []
    for _ in range(_MOST_CIRCUMSTANCES):
        loss_within = losses @ meets
        lifts = loss_within / losses.sum() - occasions @ meets / occasions.sum()
        lifts[loss_within < least_loss] = 0
        best = int(lifts.argmax())
        if lifts[best] < _LEAST_LIFT:
            break
        chosen.append(best)
        occasions = occasions * meets[:, best]
        losses = losses * meets[:, best]
    return Situation(slip, tuple(circumstances[number] for number in sorted(chosen))), float(losses.sum())


def _first_met(conditions: list[str]) -> str:
    """The SQL for the number of the first condition that is met, or -1."""
    cases = " ".join(f"when {condition} then {number}" for number, condition in enumerate(conditions))
    return f"case {cases} else -1 end"


def _bits_met(conditions: list[str]) -> str:
    """The SQL for a word that has a bit for each condition that is met."""
    assert len(conditions) < 64
    return " + ".join(
        f"((({condition}) is true)::bigint << {bit})" for bit, condition in enumerate(conditions)
    )
