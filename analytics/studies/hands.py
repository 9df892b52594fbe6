"""Hands: how each seat fares, and how well the fewest plays that empty a hand predict it."""

import numpy as np
import pandas as pd

from analytics.stats.observations import Observations, observe
from analytics.studies.context import Part, StudyContext
from analytics.studies.frames import TablesByName, stacked, with_all
from analytics.studies.sampled_hands import sampled_hands, team_margins
from simulator.cards.names import SEAT, listed
from simulator.language import Message

LARGEST_LEAD = 6
"""Greater leads are counted with this one."""

STRENGTHS = ("jokers", "natural_bombs", "wilds", "yao")
"""What else makes a hand strong. Each game has three of them."""

FEWEST_DEALS_TO_FIT = 100


def seats(context: StudyContext) -> TablesByName:
    """This is the answer to "I hold this hand", in a dataset made with `--hold`."""
    context.need("deals")
    with context.ask("seat_results") as seen:
        return {"seats": seen.means(["won", "score", *_first_out(context, seen)], ["seat"])}


def fewest_plays(context: StudyContext) -> TablesByName:
    hands = sampled_hands(context)
    arranged = ", ".join(map(str, context.arranged_seats)) or None
    ordinary = f"seat not in ({arranged})" if arranged else "true"
    with observe(context.run, hands[["deal_id", "seat", "won", "first_out", "fewest_plays"]]) as seen:
        tables = {
            "fewest_plays": seen.shares("fewest_plays", where=ordinary),
            "by_fewest_plays": seen.means(["won", *_first_out(context, seen)], ["fewest_plays"], ordinary),
        }
        if arranged:
            context.note(
                Message(
                    "Not dealt freely: {seats}. The tables of fewest plays count only the other seats, and"
                    " those of teams are left out",
                    seats=listed(SEAT[seat] for seat in context.arranged_seats),
                )
            )
            return tables | {"arranged": seen.means(["fewest_plays"], ["seat"], f"not ({ordinary})")}
    teams = _shorter_teams(hands)
    return tables | _by_team(context, teams) | {"play_worth": _play_worth(context, teams)}


def _first_out(context: StudyContext, seen: Observations) -> list[str]:
    known = context.knows(
        seen, "first_out", Message("for each seat whether it went out first"), ["first_out"]
    )
    return ["first_out"] if known else []


def _shorter_teams(hands: pd.DataFrame) -> pd.DataFrame:
    """A row for the team whose two hands take fewer plays, or for team 0 where neither does."""
    teams = team_margins(hands, ["fewest_plays", *STRENGTHS])
    side = np.where(teams["fewest_plays"] > 0, -1, 1)
    shorter = teams.drop(columns="won").mul(side, axis=0)
    shorter["plays_fewer"] = -shorter.pop("fewest_plays")
    return shorter.assign(won=teams["won"] == (side > 0)).reset_index()


def _by_team(context: StudyContext, teams: pd.DataFrame) -> TablesByName:
    strengths = [name for name in STRENGTHS if name in teams]
    leads = teams[teams["plays_fewer"] > 0]
    with observe(
        context.run, leads.assign(plays_fewer=leads["plays_fewer"].clip(upper=LARGEST_LEAD))
    ) as seen:
        results = with_all("plays_fewer", lambda by: seen.means(["won", "score"], by))
        for name in strengths:
            most = 2 * seen.limits[name][1] if name == "natural_bombs" else seen.limits[name][1]
            seen.limits[name] = (-most, most)
        holds = seen.means(strengths)
    results = results.replace({"plays_fewer": {str(LARGEST_LEAD): f"{LARGEST_LEAD}+"}})
    return {"by_team_lead": results, "shorter_holds": holds}


def _play_worth(context: StudyContext, teams: pd.DataFrame) -> pd.DataFrame:
    """The slope of the win rate on the plays saved, with more and more else held equal, by least squares."""
    if len(teams) < FEWEST_DEALS_TO_FIT:
        return pd.DataFrame()
    both = np.column_stack([teams["plays_fewer"], teams["won"] - 0.5]).astype(float)
    slopes = {}
    for label, names in {"nothing": (), "jokers": ("jokers",), "all three": STRENGTHS}.items():
        equal = teams[[name for name in names if name in teams]].to_numpy(float)
        # The slope is that between what these leave unexplained of the two (Frisch and Waugh).
        plays, won = (both - equal @ np.linalg.lstsq(equal, both)[0]).T
        with observe(context.run, teams[["deal_id"]].assign(product=plays * won, square=plays**2)) as seen:
            slopes[label] = seen.ratio("product", "square", (-1, 1))
    return stacked("held_equal", slopes)


PARTS: dict[str, dict[str, Part]] = {
    game: {Message("results by seat"): seats, Message("the fewest plays"): fewest_plays}
    for game in ("guandan", "paoyao")
}
