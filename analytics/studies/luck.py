"""Luck: how much of a result is the cards, and how many deals it takes for the better team to show.

predicted: a fit of each deal's score to counts of the four hands, always from other deals. It is the least that the
    cards decide. The other tables come from a sample that two teams play twice, swapping cards.
gap: how much better is the better team?
shares: how much of a result's variance is the `cards` (with the lead and any tribute), the gap in `skill`, and the
    `rest`? The more alike two teams play, the larger the cards' share.
deals_needed, ahead: after how many deals does the better team lead 19 times in 20, in ordinary and in duplicate
    play? A tie counts half, and deals count as independent.
by_win_rate: the same for a team that wins 52, 55 or 60% of deals, if the cards matter as they do to the closest two
    teams, which must be within 65%.

The teams are the dataset's if they differ, or those of `bots`. One bot at all four seats would play both sides alike,
so it meets each other built-in bot but `random`. `heuristic` also meets `varied`, a copy with other weights.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from analytics.stats import races
from analytics.stats.duplicates import Duplicates, percentile_interval
from analytics.stats.observations import ESTIMATE_COLUMNS, observe
from analytics.studies.bot_play import bots_by_seat, replay_sample
from analytics.studies.context import Part, StudyContext, Unanswerable
from analytics.studies.frames import TablesByName, stacked
from analytics.studies.sampled_hands import sampled_hands, team_margins
from simulator.cards import PLAIN_RANKS
from simulator.games import GAMES
from simulator.language import Message

if TYPE_CHECKING:
    from simulator.bots.kinds import Bot

COUNTS = (
    *("fewest_plays", "natural_bombs", "max_bombs", "longest", "small_jokers", "big_jokers"),
    *("wilds", "straight_flush", "level_cards", "yao", *PLAIN_RANKS),
)
"""What a player can count in a hand. A game lacks some of them."""
FEWEST_DEALS_TO_FIT = 200
FOLDS = 10

VARIATION = {"guandan": 1.1, "paoyao": 1.5}
"""The varied heuristic has every other weight multiplied by this, and the rest divided by it.
With these it loses about 55% of deals."""
CLOSE = 0.65
"""The largest win rate at which two teams stand in for close ones."""
WIN_RATES = (0.52, 0.55, 0.6)
DEALS = [2**power for power in range(1, 11)]
LARGEST_SCORE = 20
"""The time to count a race grows with this."""


@dataclass(frozen=True)
class Contest:
    """Two teams that have played a sample of deals from both sides."""

    teams: str
    """Their names, the better one first."""
    results: dict[str, Duplicates]
    """Of `won`, as 1 or -1, and of `score`, for the better team."""
    means: pd.DataFrame
    n: int
    """The number of deals played."""


def predicted(context: StudyContext) -> TablesByName:
    """How well counts of the four hands foretell a deal's winner and score."""
    if context.arranged_seats:
        raise context.cannot(Message("the hands were not all dealt freely"))
    hands = sampled_hands(context).dropna(subset="score")
    if hands["deal_id"].nunique() < FEWEST_DEALS_TO_FIT:
        raise Unanswerable(
            Message(
                "it takes {n} deals with their hands, and a --sample of four times that",
                n=FEWEST_DEALS_TO_FIT,
            )
        )
    ranks = np.array(hands["rank_counts"].tolist())
    hands[list(PLAIN_RANKS)] = ranks
    if "level" in hands:
        hands["level_cards"] = ranks[
            np.arange(len(hands)), hands["level"].astype(object).map(PLAIN_RANKS.index)
        ]
    teams = team_margins(hands, COUNTS)
    score = teams["score"].to_numpy(float)
    guess = _cross_validated_fit(teams.drop(columns=["won", "score"]).to_numpy(float), score)
    rows = teams[[]].assign(
        named=(guess > 0) == teams["won"], square=score**2, explained=score**2 - (score - guess) ** 2
    )
    with observe(context.run, rows.reset_index()) as seen:
        measures = {
            "winner_named": seen.means(["named"]).drop(columns="measure"),
            "score_explained": seen.ratio("explained", "square", (0, 1)),
        }
    return {"predicted": stacked("measure", measures)}


def _cross_validated_fit(counts: np.ndarray, score: np.ndarray) -> np.ndarray:
    """Predict each deal's score by a least-squares fit to other deals, so that no fit flatters itself."""
    # Deals with the same cards share a fold.
    folds = np.unique(counts, axis=0, return_inverse=True)[1] % FOLDS
    guess = np.zeros(len(score))
    for fold in range(FOLDS):
        own = folds == fold
        coefficients = np.linalg.lstsq(counts[~own], score[~own])[0]
        guess[own] = counts[own] @ coefficients
    return guess


def both_sides(context: StudyContext) -> TablesByName:
    """What duplicate play shows: the gap in skill, the cards' share of a result, and the deals that skill needs."""
    context.need("deals", "hands")
    if context.run.source.rules.largest_score() > LARGEST_SCORE:
        raise context.cannot(Message("this is worked out for scores of up to {most}", most=LARGEST_SCORE))
    contests = [_play_both_sides(context, seating) for seating in _seatings(context)]
    closest = min(contests, key=lambda contest: abs(contest.results["won"].mean[0]))
    shares = []
    needed: list[tuple[object, ...]] = []
    for contest in contests:
        needed += _deals_needed(context, contest)
        for measure, results in contest.results.items():
            for source, share in results.shares().items():
                shares.append((contest.teams, measure, source, *percentile_interval(share), contest.n))
    return {
        "gap": stacked("teams", {contest.teams: contest.means for contest in contests}),
        "shares": _table(["teams", "measure", "source"], shares),
        "deals_needed": _table(["teams", "measure", "play"], needed),
        "ahead": _table(["teams", "play", "deals"], list(_ahead(closest))),
        "by_win_rate": _table(["teams", "win_rate", "play"], list(_by_win_rate(closest))),
    }


def _seatings(context: StudyContext) -> "Iterator[tuple[Bot, ...]]":
    """The four bots of each contest.

    Teams that differ meet each other. A lone bot would play both sides alike, so it meets rivals.
    """
    from simulator.bots.kinds import KINDS, seated

    bots = bots_by_seat(context)
    own = bots[0]
    if any(bot != own for bot in bots):
        yield bots
        return
    if own.type == "heuristic" and own.weights:
        factor = VARIATION[context.game.name]
        varied = {
            name: weight * factor ** (-1 if place % 2 else 1)
            for place, (name, weight) in enumerate(own.weights.items())
        }
        yield (own, replace(own, name="varied", weights=varied)) * 2
    for name, kind in KINDS.items():
        if kind.is_built_in and kind.is_compiled and name not in ("random", own.name):
            yield seated(context.game, [own, name])


def _play_both_sides(context: StudyContext, seating: "tuple[Bot, ...]") -> Contest:
    """Play the sample, and then again with every bot one seat on."""
    # In a duplicate dataset's odd units the bots have already moved one seat on.
    team = "coalesce(match_id, deal_id) % 2" if context.recipe.duplicate else "0"
    sides = []
    for moved, bots in enumerate([seating, (seating[-1], *seating[:-1])]):
        sign = f"if(winner = ({team} + {moved}) % 2, 1, -1)"
        query = f"select deal_id, {sign} as won, {sign} * {context.game.score_column} as score from deals"
        sides.append(replay_sample(context, bots).sql(query).df().set_index("deal_id").sort_index())
    names = [" + ".join(dict.fromkeys(bot.name for bot in seating[seat::2])) for seat in (0, 1)]
    if (sides[0]["score"] + sides[1]["score"]).sum() < 0:
        sides = [-side for side in sides]
        names.reverse()

    results = {}
    for measure in ("won", "score"):
        both = np.column_stack([side[measure] for side in sides])
        pairs, pair_of_deal = np.unique(both, axis=0, return_inverse=True)
        with observe(context.run, pd.DataFrame({"deal_id": sides[0].index, "pair": pair_of_deal})) as seen:
            results[measure] = Duplicates.resampled(pairs, seen.unit_counts("pair"), context.seed)
    deals = pd.concat(sides).reset_index()
    with observe(context.run, deals.assign(won=deals["won"] > 0)) as seen:
        return Contest(" v ".join(names), results, seen.means(["won", "score"]), len(deals))


def _deals_needed(context: StudyContext, contest: Contest) -> Iterator[tuple[object, ...]]:
    """Rows of how many deals the better team needs to be ahead 19 times in 20."""
    for measure, results in contest.results.items():
        for play, (values, chances, size) in results.races().items():
            needed = percentile_interval(size * races.steps_needed(values, chances))
            if math.isfinite(needed.high):
                yield contest.teams, measure, play, *needed, contest.n
            else:
                context.note(
                    Message(
                        "The deals needed are not always given: {n:,} deals do not show which team is the better"
                        " in {teams}. Try a larger --sample or dataset",
                        n=contest.n,
                        teams=contest.teams,
                    ),
                    is_technical=True,
                )


def _ahead(contest: Contest) -> Iterator[tuple[object, ...]]:
    """Rows of the chance that the better team leads on score after each number of deals."""
    for play, (values, chances, size) in contest.results["score"].races().items():
        ahead = races.chances_ahead(values, chances, [deals // size for deals in DEALS])
        for deals, chance in zip(DEALS, ahead.T, strict=True):
            yield contest.teams, play, deals, *percentile_interval(chance), contest.n


def _by_win_rate(contest: Contest) -> Iterator[tuple[object, ...]]:
    """Rows of the deals needed by teams with other win rates, to whom the cards matter as much as they do to these."""
    won = contest.results["won"]
    if abs(won.mean[0]) > 2 * CLOSE - 1:
        return
    correlation = won.shares()["cards"] / np.maximum(1 - won.mean**2, 1e-12)
    for win_rate in WIN_RATES:
        for play, (values, chances, size) in Duplicates.of_wins(win_rate, correlation).races().items():
            needed = percentile_interval(size * races.steps_needed(values, chances))
            yield contest.teams, win_rate, play, *needed, contest.n


def _table(keys: list[str], rows: Sequence[tuple[object, ...]]) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=[*keys, *ESTIMATE_COLUMNS])


PARTS: dict[str, dict[str, Part]] = {
    game.name: {
        Message("what the hands foretell"): predicted,
        Message("the same cards from both sides"): both_sides,
    }
    for game in GAMES
}
