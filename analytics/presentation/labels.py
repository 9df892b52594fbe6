"""What people call the columns of tables, and the keys in them. Other text stays as it is."""

import re
from collections.abc import Mapping
from typing import Any

from analytics.presentation import figures
from simulator.cards import names
from simulator.games import game_named
from simulator.language import Message, said, say

GAMES = {"guandan": Message("Guandan"), "paoyao": Message("Paoyao")}

_MEASURES = {
    "won": Message("deals won"),
    "first_out": Message("deals as first out"),
    "natural_bombs": Message("natural bombs"),
    "max_bombs": Message("playable bombs"),
    "bombs_played": Message("bombs played"),
    "bombs_added": Message("bombs added by wilds"),
    "straight_flush": Message("hands with a straight flush"),
    "straight_flush_added": Message("straight flush only with wilds"),
    "overbombed": Message("beaten in the same trick"),
    "fewest_plays": Message("fewest plays"),
    "jokers": Message("jokers held"),
    "wilds": Message("wilds held"),
    "yao": Message("fours in the best yao"),
    "resisted": Message("tributes resisted"),
    "deals": Message("deals in a match"),
    "longest_streak": Message("longest streak of wins"),
    "first_winners_win": Message("won by the first deal's winners"),
    "won_match": Message("matches won"),
    "offered": Message("snow offered"),
    "offered_live": Message("offered with play to come"),
    "offered_over": Message("offered when play is over"),
    "big": Message("big snow"),
    "small": Message("small snow"),
    "escaped": Message("losers escape"),
    "snowed": Message("snow succeeds"),
    "winner_named": Message("winners named"),
    "score_explained": Message("variance of score explained"),
    "turns": Message("turns in a deal"),
    "bombs_in_deal": Message("bombs played in a deal"),
    "first_and_second": Message("partners out first and second"),
    "leaders_win": Message("won by the team that leads"),
    "team_0_wins": Message("won by South and North"),
    "previous_winners_win": Message("won by the previous winners"),
    "tribute_resisted": Message("tributes resisted"),
    "won_by_flag": Message("won by the flag"),
    "snow_offered": Message("snow offered"),
    "small_snow": Message("small snow"),
    "big_snow": Message("big snow"),
    "match_drawn": Message("matches drawn"),
    "deals_a_match": Message("deals in a match"),
    "minutes_a_match": Message("minutes in a match"),
    "winning_margin": Message("lead at a match's end"),
    "largest_deficit": Message("winners' largest deficit"),
    "comeback": Message("won from 4 levels behind"),
    "tribute_paid": Message("tributes paid"),
    "snow_taken": Message("offers of snow taken"),
    "snow_won": Message("snow succeeds"),
}
_IN_LEVELS = {"score": Message("levels a deal"), "gain": Message("levels gained by the winners")}
_IN_SCORE_POINTS = {
    "score": Message("score points a deal"),
    "gain": Message("score points over declining"),
    "comeback": Message("won from 4 score points behind"),
}
_POSITION = {
    "loser_points": Message("losers' points"),
    "unplayed_points": Message("points unplayed"),
    "chooser_bombs": Message("chooser's bombs"),
    "bomb_lead": Message("winners' lead in bombs"),
}
_TRIBUTES = {
    "single": Message("single tribute"),
    "partner": Message("between partners"),
    "double": Message("double tribute"),
}
_ARMS = {
    "neither": Message("no cards, winner leads"),
    "cards only": Message("cards paid, winner leads"),
    "lead only": Message("no cards, payer leads"),
    "both": Message("cards paid, payer leads"),
}

_HEADINGS = {
    **{name: _MEASURES[name] for name in ("natural_bombs", "wilds", "fewest_plays")},
    **_POSITION,
    "measure": Message("measure"),
    "estimate": Message("estimate"),
    "n": Message("cases"),
    "exact": Message("exact"),
    "per": Message("dealt to"),
    "rung": Message("bomb, lowest first"),
    "commoner_than": Message("beats the rarer"),
    "level": Message("level"),
    "size": Message("cards in the bomb"),
    "fate": Message("fate"),
    "fifth_of_deal": Message("fifth of the deal's turns"),
    "extra_bombs": Message("bombs more than the other team"),
    "seat": Message("seat"),
    "player": Message("player"),
    "plays_fewer": Message("plays fewer than the other team"),
    "held_equal": Message("held equal"),
    "teams": Message("teams"),
    "source": Message("owed to"),
    "play": Message("way of play"),
    "deals": Message("deals played"),
    "win_rate": Message("chance of winning a deal"),
    "owed": Message("tribute owed"),
    "resisted": Message("resisted or not"),
    "arm": Message("played with"),
    "effect": Message("effect of"),
    "card": Message("highest card due"),
    "tribute": Message("tribute"),
    "lead": Message("levels ahead, having just won"),
    "own_level": Message("level, having just won"),
    "other_level": Message("the other team's level"),
    "win_by": Message("way of winning"),
    "outcome": Message("outcome"),
    "factor": Message("position"),
    "value": Message("value"),
    "reading": Message("reading of the rules"),
    "edge": Message("chance of winning a deal"),
    "quit_rate": Message("deals quit"),
    "title": Message("career title"),
    "career_score": Message("career score"),
    "item": Message("basis"),
    "first": Message("first dataset"),
    "second": Message("second dataset"),
    "probability": Message("share of hands"),
    "bombs": _MEASURES["natural_bombs"],
    "event": Message("event"),
    "mean_of_this_size": Message("mean number of this size"),
    "mean_of_this_size_or_more": Message("of this size or more"),
    "face_value": Message("at face value"),
    "with_wilds": Message("with wilds"),
}

_KEYS: dict[str, Mapping[Any, str]] = {
    "measure": _MEASURES,
    "factor": _POSITION,
    "owed": _TRIBUTES,
    "arm": _ARMS,
    "seat": dict(enumerate(names.SEAT)),
    "per": {"hand": Message("a hand"), "team": Message("a team"), "table": Message("the table")},
    "fate": {
        "played": Message("played as a bomb"),
        "broken up": Message("broken up"),
        "died in hand": Message("left in the hand"),
    },
    "held_equal": {
        "nothing": Message("nothing else equal"),
        "jokers": Message("equal jokers"),
        "all three": Message("equal strong cards"),
    },
    "source": {"cards": Message("the cards"), "skill": Message("skill"), "rest": Message("how play goes")},
    "play": {
        "ordinary": Message("ordinary play"),
        "duplicate": Message("duplicate play"),
        "live": Message("play to come"),
        "over": Message("play is over"),
    },
    "resisted": {True: Message("tribute resisted"), False: Message("tribute paid")},
    "effect": {
        "whole rule": Message("the whole rule"),
        "cards": Message("the cards paid"),
        "lead": Message("the payer's lead"),
        "interaction": Message("their interaction"),
        "naive": Message("(naive comparison)"),
    },
    "card": {
        "ace or lower": Message("ace or lower"),
        "level card": Message("level card"),
        **{name: name for name in names.JOKER.values()},
    },
    "tribute": {
        **_TRIBUTES,
        "on": Message("with tribute"),
        "off": Message("without tribute"),
        "on less off": Message("difference"),
    },
    "win_by": {
        "all_points": Message("all 200 points"),
        "flag": Message("the flag"),
        "points": Message("140 points"),
        "double_out": Message("both out"),
    },
    "outcome": {
        "declined": Message("snow declined"),
        **{k: _MEASURES[k] for k in ("escaped", "small", "big")},
    },
    "value": {"-3 or less": "≤ −3", "-2": "−2", "-1": "−1", "1 or more": "≥ 1"},
    "reading": {"as the dataset": Message("as in the dataset")},
    "event": {
        "four jokers in one hand": Message("four jokers in one hand"),
        "both big jokers in one hand": Message("both big jokers in one hand"),
        "both big jokers in two hands": Message("both big jokers in two hands"),
    },
    "item": {
        "game": Message("game"),
        "dataset": Message("dataset"),
        "players": Message("players"),
        "rules": Message("rules"),
        "level": Message("level"),
        "hands_from": Message("hands taken from"),
        "held": Message("held cards"),
        "where": Message("dealt to order"),
        "leader": Message("first to play"),
        "tribute": Message("tribute"),
        "duplicate": Message("duplicate play"),
        "snow": Message("offers of snow"),
        "replays": Message("replays"),
        "model": Message("priced by"),
    },
}

_UNDER_OTHER_RULES: dict[tuple[str, Any], Mapping[tuple[str, Any], str]] = {
    ("tribute", False): {("resisted", False): Message("not resisted")},
    ("tribute_lead", "winner"): {("effect", "whole rule"): Message("cards and payer's lead")},
    ("tribute_lead", "payers_partner"): {
        ("arm", "lead only"): Message("no cards, payer's team leads"),
        ("arm", "both"): Message("cards paid, payer's team leads"),
        ("effect", "lead"): Message("the lead of the payer's team"),
    },
}
"""For an option and its value, the labels that it changes, by column and key."""

_RUNGS = {
    "straight flush": names.kind_name("straight_flush"),
    "four jokers": names.kind_name("four_jokers"),
    "BB": Message("2 small jokers"),
    "BR": Message("small and big joker"),
    "RR": Message("2 big jokers"),
    "BBR": Message("3 jokers, 1 big"),
    "BRR": Message("3 jokers, 2 big"),
    "BBRR": names.kind_name("four_jokers"),
}


def heading(column: str) -> str:
    """The heading of a column, in the current language."""
    return said(_HEADINGS.get(column, column))


def label(column: str, key: Any, game: str = "", rules: Mapping[str, Any] | None = None) -> str:
    """A value of the column in the current language, as it is called in this game and under these rules."""
    if column == "player":
        return str(key)
    for option in (rules or {}).items():
        if changed := _UNDER_OTHER_RULES.get(option, {}).get((column, key)):
            return said(changed)
    if column in ("rung", "commoner_than") and key != "all":
        size = re.fullmatch(r"bomb of (\d+)", key)
        return say("bomb of {size}", size=size[1]) if size else said(_RUNGS.get(key, key))
    if column in ("level", "own_level", "other_level"):
        return said(names.rank_name(key))
    if column in ("win_rate", "quit_rate"):
        return figures.rough_chance(key)
    if column == "edge":
        return figures.rough_chance(0.5 + key)
    if column == "teams" and " v " in key:
        one, other = key.split(" v ", 1)
        return say("{one} against {other}", one=_team(one), other=_team(other))
    known = _KEYS.get(column, {})
    if column == "measure" and game:
        known = {**known, **(_IN_LEVELS if game_named(game).scores_in_levels else _IN_SCORE_POINTS)}
    if key in known:
        return said(known[key])
    if isinstance(key, bool):
        return say("yes") if key else say("no")
    return say("all together") if key == "all" else said(key)


def _team(name: str) -> str:
    return say("its variant") if name == "varied" else name
