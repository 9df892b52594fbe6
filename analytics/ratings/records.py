"""The plain counts of each player, of each partnership, and of each player on each date."""

import numpy as np
import pandas as pd

from analytics.ratings.results import Results
from simulator.intervals import t_quantile

_COUNTS = ["deals", "wins", "matches", "matches_won"]


def team_results(found: Results) -> pd.DataFrame:
    """A row for each player in each result, as that player's team saw it. A bot at both its seats has one.

    `results` must have the columns `surprise`, the score a deal less what the ratings expect, and its `precision`.
    """
    parts = found.parts.assign(is_first=found.parts["place"] == 1)
    own = parts.groupby(["result", "team", "player"], as_index=False).agg(
        first_places=("is_first", "max"), last_places=("is_last", "max"), seats=("player", "size")
    )
    results = found.results.iloc[own["result"]].reset_index(drop=True)
    side = 1 - 2 * own["team"]
    won = ~results["is_match"] & (results["sign"] == side)
    return own.assign(
        deals=~results["is_match"],
        wins=won,
        double_wins=won & results["is_double_win"],
        score=results["score"] * side,
        unscored_deals=~results["is_match"] & results["score"].isna(),
        matches=results["match_sign"].notna(),
        matches_won=results["match_sign"] == side,
        matches_drawn=results["match_sign"] == 0,
        date=results["date"],
        has_year=results["has_year"],
        precision=results["precision"],
        weighted_surprise=results["precision"] * results["surprise"] * side,
        n=results["precision"] > 0,
    )


def record_table(teams: pd.DataFrame, names: np.ndarray) -> pd.DataFrame:
    """Each player's counts and total score, as standings: the highest score first."""
    counts = ["deals", "wins", "double_wins", "first_places", "last_places", "matches", "matches_won"]
    table = _totals(teams, ["player"], [*counts, "matches_drawn", "unscored_deals"])
    order = ["score", "wins", "matches_won", "matches_drawn"]
    return _with_names(table.sort_values(order, ascending=False, kind="stable"), names)


def partnerships_table(teams: pd.DataFrame, names: np.ndarray) -> pd.DataFrame:
    """The counts of each two partners, and how they did against their ratings. Those who played most come first."""
    partner = teams.groupby(["result", "team"])["player"].transform("last")
    pairs = teams.assign(partner=partner)[(teams["player"] < partner) | (teams["seats"] > 1)]
    table = _against_ratings(pairs, ["player", "partner"])
    return _with_names(table.sort_values(["n", "wins"], ascending=False, kind="stable"), names)


def form_table(teams: pd.DataFrame, names: np.ndarray) -> pd.DataFrame:
    """Each player's counts on each date, and how the team did against its ratings.

    Without a year, 12-28 may come before 01-04, so such dates keep the order of the records.
    """
    dated = teams.dropna(subset="date")
    dates = dated["date"].unique()
    place_of_date = {date: at for at, date in enumerate(sorted(dates) if dated["has_year"].all() else dates)}
    table = _against_ratings(teams, ["player", "date"])
    order = np.lexsort((table["date"].map(place_of_date), table["player"]))
    return _with_names(table.iloc[order], names)


def _against_ratings(teams: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    table = _totals(teams, keys, [*_COUNTS, "precision", "weighted_surprise", "n"])
    precision = table.pop("precision").replace(0, np.nan)
    estimate = table.pop("weighted_surprise") / precision
    reach = t_quantile(np.inf) / np.sqrt(precision)
    n = table.pop("n")
    return table.assign(estimate=estimate, low=estimate - reach, high=estimate + reach, n=n)


def _totals(teams: pd.DataFrame, keys: list[str], counts: list[str]) -> pd.DataFrame:
    """The sums of `counts` and of the score, which is null where no record gives one."""
    groups = teams.groupby(keys)
    return groups[counts].sum().assign(score=groups["score"].sum(min_count=1).astype("Int64")).reset_index()


def _with_names(table: pd.DataFrame, names: np.ndarray) -> pd.DataFrame:
    named = {column: names[table[column]] for column in ("player", "partner") if column in table}
    return table.assign(**named).reset_index(drop=True)
