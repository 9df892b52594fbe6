"""Guandan's match equity table: the chance of winning a match from any two levels, under any rules.

It is a Markov chain. The referee says what a deal's result does to the levels, and `RESULT_CHANCES` says how often
each result comes.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from simulator.cards import PLAIN_RANKS
from simulator.cards.names import TEAM, rank_name
from simulator.guandan.options import GuandanRules
from simulator.guandan.referee.match import MatchReferee
from simulator.language import Message
from simulator.referee.standing import MatchEquity, Standing

PLAY_OPTIONS = ("wilds", "after_out")

SCORES = (-3, -2, -1, 1, 2, 3)
RESULT_CHANCES = {
    True: [
        [0.143, 0.065, 0.143, 0.164, 0.123, 0.362],
        [0.176, 0.084, 0.163, 0.173, 0.115, 0.289],
        [0.139, 0.070, 0.155, 0.158, 0.134, 0.344],
    ],
    False: [
        [0.201, 0.089, 0.154, 0.174, 0.112, 0.270],
        [0.268, 0.101, 0.183, 0.159, 0.099, 0.190],
        [0.255, 0.103, 0.175, 0.159, 0.095, 0.213],
    ],
}
"""How often the winners of one deal get each of `SCORES` in the next, by the option `tribute` and by their gain.

They are measured on 3,000 matches of `expert`, by the coach's trial `results`.
"""

_TURNS_A_DEAL = 82
_MOST_ATTEMPTS_AT_A = 6
"""A team that has more attempts left is taken to have this many, which keeps the table small."""
_MOST_DEALS_LEFT = 400
"""A limit that is further off is hardly ever reached."""


class _Table(NamedTuple):
    """Every way in which a match can stand between two deals, as the winners of the last one see it."""

    places: dict["_Teams", int]
    leads: NDArray[np.int64]
    """By how many levels they are ahead."""
    successors: NDArray[np.int64]
    """The index of what follows each of `SCORES`, or -1 if its winners pass A."""


class _Teams(NamedTuple):
    """Two teams' levels, and their failures at A."""

    levels: tuple[str, ...]
    failures: tuple[int, ...]


def match_equity(rules: GuandanRules, standing: Standing) -> MatchEquity | None:
    """What each result of the deal does for the match.

    It is None if a team's level is unknown, unless the deal can end the match. Then that is taken to be the deal's.
    """
    level = standing.opening.get("level")
    if level is None:
        return None
    level_team = standing.opening.get("level_team")
    at_own_a = level_team if level == "A" else None
    known_levels = [standing.opening.get(f"level_before_{team}") for team in (0, 1)]
    if standing.setting == "lone":
        if at_own_a is not None:
            return _passing_alone(rules, at_own_a)
        known_levels = [level if team == level_team else None for team in (0, 1)]
    deals_left = _deals_left(rules, standing)
    if None in known_levels and at_own_a is None and deals_left > 0:
        return None

    so_far = _referee_after(rules, standing)
    # Only the attempts that are left matter, and the limits of the match are in `deals_left`.
    attempts = min(rules.a_failures, _MOST_ATTEMPTS_AT_A)
    table_rules = replace(rules, a_failures=attempts, max_deals=None, max_minutes=None)
    failures = tuple(max(count - (rules.a_failures - attempts), 0) for count in so_far.failures)
    teams = _Teams(tuple(known or level for known in known_levels), failures)

    index = _table(table_rules).places
    winners_chances = _winners_chances(table_rules, deals_left)
    chances = {}
    for score in SCORES:
        after = _after_deal(table_rules, teams, at_own_a, score)
        chance = 1.0 if after is None else float(winners_chances[abs(score) - 1, index[after]])
        chances[score] = chance if score > 0 else 1 - chance

    facts = [*_levels_in_words(known_levels, level), *_limit_in_words(rules, standing, deals_left)]
    if at_own_a is None:
        return MatchEquity(chances, "match" if deals_left else "last_deal", facts)
    facts.append(_passing_in_words(rules, at_own_a))
    facts += _failing_in_words(rules, standing, so_far.failures[at_own_a])
    return MatchEquity(chances, "own_a", facts, at_own_a)


def _passing_alone(rules: GuandanRules, at_own_a: int) -> MatchEquity:
    """For a deal at a team's own A that comes without its match: all that counts is whether the team passes."""
    teams = _Teams(("A", "A"), (0, 0))
    chances = {}
    for score in SCORES:
        passes = _after_deal(rules, teams, at_own_a, score) is None
        chances[score] = float(passes if at_own_a == 0 else not passes)
    warning = Message(
        "In a match, a safe win that does not pass may be worth more: give the match to weigh that."
    )
    return MatchEquity(chances, "passing_a", [_passing_in_words(rules, at_own_a), warning], at_own_a)


def _referee_after(rules: GuandanRules, standing: Standing) -> MatchReferee:
    """The match's referee, once it has seen those of the earlier deals that are known."""
    referee = MatchReferee(rules, from_start=True)
    for deal in standing.earlier:
        if deal["winner"] is not None:
            referee.add(deal)
    return referee


def _deals_left(rules: GuandanRules, standing: Standing) -> int:
    """How many deals the match's limits allow after this one. Unknown and future deals have the usual length."""
    played = standing.deal_no or 0
    left = _MOST_DEALS_LEFT
    if rules.max_deals:
        left = min(left, rules.max_deals - played - 1)
    seconds_a_deal = _TURNS_A_DEAL * rules.seconds_per_turn + rules.seconds_between_deals
    if rules.max_minutes and seconds_a_deal:
        known_turns = [deal["turns"] for deal in standing.earlier if deal["turns"] is not None]
        turns = sum(known_turns) + (played + 1 - len(known_turns)) * _TURNS_A_DEAL
        seconds_at_end = turns * rules.seconds_per_turn + played * rules.seconds_between_deals
        left = min(left, math.ceil((60 * rules.max_minutes - seconds_at_end) / seconds_a_deal))
    if standing.deal_no is None and left > 0:
        return _MOST_DEALS_LEFT
    return max(left, 0)


def _after_deal(rules: GuandanRules, teams: _Teams, level_team: int | None, score: int) -> _Teams | None:
    """The teams, winners first, after team 0 gets `score` in a deal at `level_team`'s level. None if they pass A."""
    referee = MatchReferee(rules, from_start=True)
    referee.failures = list(teams.failures)
    winner = 0 if score > 0 else 1
    referee.add(
        {
            "level": None if level_team is None else teams.levels[level_team],
            "level_team": level_team,
            "level_before_0": teams.levels[0],
            "level_before_1": teams.levels[1],
            "winner": winner,
            "gain": abs(score),
            "turns": None,
        }
    )
    if referee.passed_by is not None:
        return None
    order = (winner, 1 - winner)
    return _Teams(
        tuple(str(referee.levels[team]) for team in order), tuple(referee.failures[team] for team in order)
    )


@cache
def _table(rules: GuandanRules) -> _Table:
    all_levels = product(PLAIN_RANKS, repeat=2)
    all_failures = product(range(max(rules.a_failures, 1)), repeat=2)
    all_teams = [_Teams(levels, failures) for levels, failures in product(all_levels, all_failures)]
    index = {teams: place for place, teams in enumerate(all_teams)}
    leads = []
    successors = []
    for teams in all_teams:
        leads.append(PLAIN_RANKS.index(teams.levels[0]) - PLAIN_RANKS.index(teams.levels[1]))
        afters = [_after_deal(rules, teams, 0, score) for score in SCORES]
        successors.append([-1 if after is None else index[after] for after in afters])
    return _Table(index, np.array(leads), np.array(successors))


@lru_cache(maxsize=64)
def _winners_chances(rules: GuandanRules, deals_left: int) -> NDArray[np.float64]:
    """The chance that the winners of the last deal win the match, by their gain less 1 and the table's index."""
    table = _table(rules)
    chances = np.tile((1 + np.sign(table.leads)) / 2, (3, 1))
    if rules.tie_break == "extra_deal":
        for _ in range(20):  # An extra deal seldom leaves the levels equal again.
            chances = np.where(table.leads == 0, _a_deal_earlier(rules, chances), chances)
    for _ in range(deals_left):
        chances = _a_deal_earlier(rules, chances)
    return chances


def _a_deal_earlier(rules: GuandanRules, chances: NDArray[np.float64]) -> NDArray[np.float64]:
    """One step back in the chain: the winners' chances before a deal, from those after it."""
    successors = _table(rules).successors
    scores = np.array(SCORES)
    of_next_winners = np.where(successors < 0, 1, chances[abs(scores) - 1, successors])
    by_score = np.where(scores > 0, of_next_winners, 1 - of_next_winners)
    return np.array(RESULT_CHANCES[rules.tribute]) @ by_score.T


def _levels_in_words(known_levels: list[str | None], level: str) -> Iterator[Message]:
    if None not in known_levels:
        first, second = (rank_name(str(known)) for known in known_levels)
        yield Message("South-North is at {first} and East-West at {second}.", first=first, second=second)
        return
    for team, known in enumerate(known_levels):
        if known is None:
            yield Message(
                "The level of {team} is not given, and is taken to be {level}.",
                team=TEAM[team],
                level=rank_name(level),
            )


def _passing_in_words(rules: GuandanRules, team: int) -> Message:
    if rules.pass_a == "double_out":
        return Message("{team} is at its own A, and passes only by a double out.", team=TEAM[team])
    return Message("{team} is at its own A, and passes by a win in which neither is last.", team=TEAM[team])


def _failing_in_words(rules: GuandanRules, standing: Standing, failures: int) -> Iterator[Message]:
    if not rules.a_failures:
        return
    attempts = rules.a_failures - failures
    if attempts == 1:
        yield Message("If it fails, it drops to {level}.", level=rank_name(rules.drop_to))
    else:
        yield Message(
            "It drops to {level} after {n} more failures.", level=rank_name(rules.drop_to), n=attempts
        )
    if rules.a_failures > 1 and len(standing.earlier) != standing.deal_no:
        yield Message("Failures in deals that are not given are not counted.")


def _limit_in_words(rules: GuandanRules, standing: Standing, deals_left: int) -> Iterator[Message]:
    if not rules.max_deals and not rules.max_minutes:
        return
    if standing.deal_no is None and deals_left:
        yield Message("The deal's number is not given, so the match's limit is left out.")
    elif not deals_left:
        yield Message("This is the last deal.")
    elif deals_left < _MOST_DEALS_LEFT:
        yield Message("Deals left after this one: at most {n}.", n=deals_left)
    if rules.max_minutes and standing.deal_no is not None:
        yield Message("That is by the simulated clock, with {n} turns a deal.", n=_TURNS_A_DEAL)
