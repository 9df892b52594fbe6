"""The hands study in words and charts."""

from pandas import DataFrame

from analytics.presentation import terms
from analytics.presentation.charts import Chart
from analytics.presentation.figures import POINTS, SIGNED
from analytics.presentation.passages import paragraph
from analytics.presentation.section import (
    Section,
    Sentences,
    number,
    percent,
    points,
    row,
    score,
    signed,
)
from analytics.presentation.setting import Setting
from simulator.cards.names import SEAT
from simulator.language import Message, say


def _seats(table: DataFrame, setting: Setting) -> Sentences:
    yield say(
        "South and North win {won} of deals, and average {score} a deal.",
        won=percent(table, seat=0, measure="won"),
        score=score(table, setting.game, seat=0, measure="score"),
    )
    yield say("South is first out in {share} of deals.", share=percent(table, seat=0, measure="first_out"))


def _fewest_plays(table: DataFrame, setting: Setting) -> Sentences:
    usual = table["fewest_plays"].iloc[table["estimate"].argmax()]
    yield say(
        "A hand as dealt most often takes {plays} plays to empty: {share} of hands do.",
        plays=usual,
        share=percent(table, fewest_plays=usual),
    )


def _by_fewest_plays(table: DataFrame, setting: Setting) -> Sentences:
    won = table[table["measure"] == "won"]
    # The ends of the middle 80% of hands: beyond them there are too few to quote.
    reached = won["n"].cumsum() / won["n"].sum()
    ends = dict.fromkeys(won.loc[reached >= share, "fewest_plays"].iloc[0] for share in (0.1, 0.9))
    yield paragraph(
        say(
            "A hand that takes {plays} plays wins {share} of deals.",
            plays=n,
            share=percent(won, fewest_plays=n),
        )
        for n in ends
    )


def _by_team_lead(table: DataFrame, setting: Setting) -> Sentences:
    won = percent(table, plays_fewer="all", measure="won")
    yield say("The team whose hands take fewer plays to empty wins {won} of deals.", won=won)
    one, four = (percent(table, plays_fewer=lead, measure="won") for lead in "14")
    yield say("One play fewer wins {one} of deals, and four fewer {four}.", one=one, four=four)


def _arranged(table: DataFrame, setting: Setting) -> Sentences:
    for seat in table["seat"]:
        yield say(
            "{seat}'s hand takes {plays} plays to empty.", seat=SEAT[seat], plays=number(table, seat=seat)
        )


def _shorter_holds(table: DataFrame, setting: Setting) -> Sentences:
    jokers, bombs = (signed(table, measure=measure) for measure in ("jokers", "natural_bombs"))
    yield say(
        "Against the other team, the one that needs fewer plays holds {jokers} jokers and {bombs} natural bombs.",
        jokers=jokers,
        bombs=bombs,
    )
    if row(table, measure="jokers")["high"] < 0:
        yield say(
            "A joker fits into no sequence and costs a play of its own, so a hand is shorter without one."
        )


def _play_worth(table: DataFrame, setting: Setting) -> Sentences:
    alone, jokers, equal = (points(table, held_equal=held) for held in ("nothing", "jokers", "all three"))
    yield say(
        "With equal strong cards, each play that a team saves goes with {change} of win rate.", change=equal
    )
    yield say(
        "With only the jokers equal it is {jokers}, and taken alone {alone}.", jokers=jokers, alone=alone
    )
    if row(table, held_equal="nothing")["high"] < 0 < row(table, held_equal="all three")["low"]:
        yield say("So a short hand loses for the strong cards that it lacks, and not for being short.")


HEADLINES = ("by_team_lead", "play_worth", "shorter_holds", "seats", "arranged")

SECTIONS = {
    "seats": Section(
        Message("How does each seat fare?"),
        _seats,
        Chart(
            Message("Results by seat"),
            "seat",
            Message("share of deals"),
            "measure",
            only={"measure": ("won", "first_out")},
        ),
    ),
    "fewest_plays": Section(
        Message("How many plays does a hand need?"),
        _fewest_plays,
        Chart(
            Message("The fewest plays that empty a hand"),
            "fewest_plays",
            Message("share of hands"),
            curve=True,
        ),
        terms=(terms.FEWEST_PLAYS,),
    ),
    "by_fewest_plays": Section(
        Message("Does a shorter hand win?"),
        _by_fewest_plays,
        Chart(
            Message("Winning by the length of a hand"),
            "fewest_plays",
            Message("deals won"),
            only={"measure": "won"},
            curve=True,
            reference=0.5,
        ),
    ),
    "by_team_lead": Section(
        Message("Does the shorter pair of hands win?"),
        _by_team_lead,
        Chart(
            Message("Winning with shorter hands"),
            "plays_fewer",
            Message("deals won"),
            only={"measure": "won", "plays_fewer": ("all", "1", "2", "3", "4", "5", "6+")},
            reference=0.5,
        ),
    ),
    "shorter_holds": Section(
        Message("What else do shorter hands hold?"),
        _shorter_holds,
        Chart(
            Message("What the shorter hands hold"),
            "measure",
            Message("more than the other team"),
            percent=False,
            reference=0,
        ),
        SIGNED,
    ),
    "play_worth": Section(
        Message("What is a play worth, other things equal?"),
        _play_worth,
        Chart(
            Message("The worth of one play fewer"),
            "held_equal",
            Message("win rate (percentage points)"),
            points=True,
            reference=0,
        ),
        POINTS,
        (terms.strong_cards,),
    ),
    "arranged": Section(
        Message("How many plays do the arranged hands need?"),
        _arranged,
        Chart(
            Message("Hands that were not dealt freely"),
            "seat",
            Message("fewest plays"),
            percent=False,
            reference=0,
        ),
    ),
}
