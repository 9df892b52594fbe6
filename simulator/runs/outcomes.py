"""Summing a deal's or a match's rows into the few counts for each team that the arena and the tuner need."""

import numpy as np
import pyarrow as pa

from simulator.dataset.arrow import as_numpy
from simulator.dataset.manifest import Recipe
from simulator.games import game_named
from simulator.schema.columns import DEAL_IDS_PER_MATCH

TEAM_COUNTS = ("deals_won", "score", "double_outs", "bombs", "passes", "turns", "matches_won")
"""The last axis of an array of outcomes. `score` is signed, and a drawn match is won by neither team."""

TABLES_READ = ("deals", "seats", "matches")


def unit_outcomes(recipe: Recipe, rows: dict[str, pa.Table]) -> np.ndarray:
    """Count `TEAM_COUNTS` in rows of whole units (deals or matches): an array indexed by unit, team and count."""
    deals = rows["deals"]
    if not deals.num_rows:
        return np.zeros((0, 2, len(TEAM_COUNTS)), np.int32)

    def column(table: str, name: str, null: int = 0) -> np.ndarray:
        values = rows[table][name].combine_chunks()
        return as_numpy(values.fill_null(null) if values.null_count else values)

    def by_team(per_seat: np.ndarray) -> np.ndarray:
        """Add partners together. Seat 2 * i + team has the place [i, team] in its deal."""
        return per_seat.reshape(-1, 2, 2).sum(axis=1)

    won = column("deals", "winner")[:, None] == [0, 1]
    score = np.where(won, 1, -1) * column("deals", game_named(recipe.game).score_column)[:, None]
    double_outs = by_team(column("seats", "place", null=4)) == 1 + 2  # First and second place.
    moves = [by_team(column("seats", name)) for name in ("bombs_played", "passes", "turns_taken")]
    matches_won = np.zeros_like(won)
    outcomes = np.stack([won, score, double_outs, *moves, matches_won], axis=2)
    if recipe.kind == "matches":
        first_deals = np.flatnonzero(column("deals", "deal_id") % DEAL_IDS_PER_MATCH == 0)
        outcomes = np.add.reduceat(outcomes, first_deals)
        outcomes[:, :, -1] = column("matches", "winner", null=-1)[:, None] == [0, 1]
    return outcomes.astype(np.int32)
