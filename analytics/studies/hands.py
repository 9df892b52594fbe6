"""Hands: how each seat fares, and how well the fewest plays that empty a hand predict it.

A hand's length is those fewest plays. Where hands are searched, `sample` counts hands.

seats: how often does each seat win and go out first, and what does it score?
fewest_plays, by_fewest_plays: how long are hands, and how does each length fare?
by_team_lead, shorter_holds: does the team with the shorter hands win, and what else does it hold?
play_worth: what is one play fewer worth, by least squares, with `nothing` held equal, the `jokers`, or `all three`
    of jokers, natural bombs, and wilds or yao?
arranged: the lengths of hands that were fixed with `hold`. The tables of teams are then left out.
"""

import numpy as np
import pandas as pd

from analytics.stats.observations import Observations, observe
from analytics.studies.context import Part, StudyContext
from analytics.studies.frames import TablesByName, stacked, with_all
from analytics.studies.sampled_hands import sampled_hands, team_margins
from simulator.cards.names import SEAT, listed
from simulator.games import GAMES
from simulator.language import Message

LARGEST_LEAD = 6
"""Greater leads are counted with this one."""

STRENGTHS = ("jokers", "natural_bombs", "wilds", "yao")
"""What else makes a hand strong. Each game has three of them."""

FEWEST_DEALS_TO_FIT = 100


def seats(context: StudyContext) -> TablesByName:
    """How each seat fares. In a dataset made with `--hold`, this is what the held hand is worth."""
    context.need("deals")
    with context.ask("seat_results") as seen:
        return {"seats": seen.means(["won", "score", *_first_out_if_known(context, seen)], ["seat"])}


def fewest_plays(context: StudyContext) -> TablesByName:
    """How many plays hands need, and how hands and teams fare by that."""
    hands = sampled_hands(context)
    arranged = ", ".join(map(str, context.arranged_seats))
    is_ordinary = f"seat not in ({arranged})" if arranged else "true"
    with observe(context.run, hands[["deal_id", "seat", "won", "first_out", "fewest_plays"]]) as seen:
        results = ["won", *_first_out_if_known(context, seen)]
        tables = {
            "fewest_plays": seen.shares("fewest_plays", where=is_ordinary),
            "by_fewest_plays": seen.means(results, ["fewest_plays"], is_ordinary),
        }
        if arranged:
            context.note(
                Message(
                    "Not dealt freely: {seats}. The tables of fewest plays count only the other seats, and"
                    " those of teams are left out",
                    seats=listed(SEAT[seat] for seat in context.arranged_seats),
                )
            )
            return tables | {"arranged": seen.means(["fewest_plays"], ["seat"], f"not ({is_ordinary})")}
    teams = _shorter_teams(hands)
    return tables | _by_team(context, teams) | {"play_worth": _play_worth(context, teams)}


def _first_out_if_known(context: StudyContext, seen: Observations) -> list[str]:
    what = Message("for each seat whether it went out first")
    return ["first_out"] if context.knows(seen, "first_out", what, ["first_out"]) else []


def _shorter_teams(hands: pd.DataFrame) -> pd.DataFrame:
    """Each deal from the side of the team whose hands take fewer plays, or of team 0 where neither does."""
    team_0 = team_margins(hands, ["fewest_plays", *STRENGTHS])
    sign = np.where(team_0["fewest_plays"] > 0, -1, 1)
    shorter = team_0.drop(columns="won").mul(sign, axis=0)
    shorter["plays_fewer"] = -shorter.pop("fewest_plays")
    shorter["won"] = team_0["won"] == (sign > 0)
    return shorter.reset_index()


def _by_team(context: StudyContext, teams: pd.DataFrame) -> TablesByName:
    """How the shorter team fares by the size of its lead, and what else it holds."""
    strengths = [name for name in STRENGTHS if name in teams]
    leads = teams[teams["plays_fewer"] > 0]
    leads = leads.assign(plays_fewer=leads["plays_fewer"].clip(upper=LARGEST_LEAD))
    with observe(context.run, leads) as seen:
        results = with_all("plays_fewer", lambda by: seen.means(["won", "score"], by))
        for name in strengths:
            # The limits are a hand's. Only of bombs can a team hold twice as many.
            most = seen.limits[name][1] * (2 if name == "natural_bombs" else 1)
            seen.limits[name] = (-most, most)
        holds = seen.means(strengths)
    results = results.replace({"plays_fewer": {str(LARGEST_LEAD): f"{LARGEST_LEAD}+"}})
    return {"by_team_lead": results, "shorter_holds": holds}


def _play_worth(context: StudyContext, teams: pd.DataFrame) -> pd.DataFrame:
    """The least-squares slope of the win rate on the plays saved, with more and more else held equal."""
    if len(teams) < FEWEST_DEALS_TO_FIT:
        return pd.DataFrame()
    plays_and_wins = np.column_stack([teams["plays_fewer"], teams["won"] - 0.5]).astype(float)
    slopes = {}
    for label, names in {"nothing": (), "jokers": ("jokers",), "all three": STRENGTHS}.items():
        held_equal = teams[[name for name in names if name in teams]].to_numpy(float)
        # The slope is that between what these leave unexplained of the two (Frisch and Waugh).
        explained = held_equal @ np.linalg.lstsq(held_equal, plays_and_wins)[0]
        plays, won = (plays_and_wins - explained).T
        with observe(context.run, teams[["deal_id"]].assign(product=plays * won, square=plays**2)) as seen:
            slopes[label] = seen.ratio("product", "square", (-1, 1))
    return stacked("held_equal", slopes)


PARTS: dict[str, dict[str, Part]] = {
    game.name: {Message("results by seat"): seats, Message("the fewest plays"): fewest_plays}
    for game in GAMES
}
