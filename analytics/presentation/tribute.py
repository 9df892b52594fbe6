"""The tribute study in words and charts."""

from pandas import DataFrame

from analytics.presentation import terms
from analytics.presentation.charts import Chart
from analytics.presentation.figures import Row, Unit, by_measure, change_by_measure
from analytics.presentation.section import Section, Sentences, number, percent, points, score, signed
from analytics.presentation.setting import Setting
from simulator.cards import PLAIN_RANKS
from simulator.language import Message, say

_WON = {"measure": "won"}
_CHANGE = Message("win rate (percentage points)")
_KINDS = ("single", "partner", "double")


def _owed(table: DataFrame, setting: Setting) -> Sentences:
    single, partner, double = (percent(table, owed=owed) for owed in _KINDS)
    yield say(
        "Of the deals that follow another, {single} open with a single tribute owed, {partner} with one between"
        " partners, and {double} with a double one.",
        single=single,
        partner=partner,
        double=double,
    )


def _resisted(table: DataFrame, setting: Setting) -> Sentences:
    if setting.rules["resist"] == "never":
        yield terms.resist(setting)
        return
    if setting.rules["resist"] == "always":
        yield say("A single tribute is resisted {share} of the time.", share=percent(table, owed="single"))
    yield say("A double tribute is resisted {share} of the time.", share=percent(table, owed="double"))


def _naive(table: DataFrame, setting: Setting) -> Sentences:
    gap = points(table, owed="all", measure="won")
    if setting.rules["tribute"]:
        yield say(
            "Comparing paid with resisted deals gives {gap} of win rate, which is not the effect of tribute.",
            gap=gap,
        )
    else:
        yield say(
            "No card changed hands, yet comparing unresisted with resisted deals gives {gap} of win rate.",
            gap=gap,
        )
    yield say("Whoever resists holds both big jokers, so the two kinds of deal have different cards.")


def _effects(table: DataFrame, setting: Setting) -> Sentences:
    def change(effect: str, owed: str = "all") -> str:
        return points(table, effect=effect, owed=owed, measure="won")

    # Where the first player leads anyway, the cards are all that tribute does.
    moves_the_lead = setting.rules["tribute_lead"] != "winner"
    own = "whole rule" if moves_the_lead else "cards"
    if setting.rules["tribute"]:
        yield say(
            "Where tribute is paid, it changes the previous winners' chance of the deal by {change}.",
            change=change(own),
        )
    else:
        yield say(
            "These rules move no cards. If they did, tribute would change the previous winners' chance of the deal"
            " by {change}, against having none of it.",
            change=change(own),
        )
    yield say(
        "That is worth {score} a deal.",
        score=score(table, setting.game, effect=own, owed="all", measure="score"),
    )
    if moves_the_lead:
        yield say(
            "The cards alone give {cards}, and the lead alone {lead}.",
            cards=change("cards"),
            lead=change("lead"),
        )
    else:
        yield say(
            "If the payer also led, which these rules do not have, it would be {change}.",
            change=change("whole rule"),
        )
    single, partner, double = (change(own, owed) for owed in _KINDS)
    yield say(
        "A single tribute is worth {single}, one between partners {partner}, and a double one {double}.",
        single=single,
        partner=partner,
        double=double,
    )


def _by_card(table: DataFrame, setting: Setting) -> Sentences:
    big, level = (
        points(table, effect="cards", owed="single", card=card, measure="won")
        for card in ("big joker", "level card")
    )
    yield say(
        "In a single tribute, the exchange gives the receivers {big} of win rate when a big joker is paid, and"
        " {level} when a level card is.",
        big=big,
        level=level,
    )


def _resisting(table: DataFrame, setting: Setting) -> Sentences:
    yield say(
        "Against paying with the same cards, resisting changes its team's win rate by {change}.",
        change=points(table, owed="all", measure="won"),
    )
    yield say("That is worth {score} a deal.", score=score(table, setting.game, owed="all", measure="score"))
    if not setting.rules["tribute"]:
        yield say("That is with cards changing hands, which these rules do not have.")
    yield say(
        "For a double tribute the change is {change}.", change=points(table, owed="double", measure="won")
    )


def _matches_as_played(table: DataFrame, setting: Setting) -> Sentences:
    yield say(
        "A match that has a winner lasts {deals} deals, and its longest streak of wins is {streak} deals.",
        deals=number(table, measure="deals"),
        streak=number(table, measure="longest_streak"),
    )
    yield say(
        "In {share} of matches the winners were at some time four or more levels behind.",
        share=percent(table, measure="comeback"),
    )


def _matches(table: DataFrame, setting: Setting) -> Sentences:
    change = table[table["tribute"] == "on less off"]
    yield say(
        "Tribute changes the length of a match by {change} deals.", change=signed(change, measure="deals")
    )
    on, off = (number(table, tribute=arm, measure="deals") for arm in ("on", "off"))
    yield say("A match lasts {on} deals with it, and {off} without.", on=on, off=off)
    yield say(
        "Its longest streak of wins changes by {streak} deals, and the share of matches won from four or more"
        " levels behind by {comeback}.",
        streak=signed(change, measure="longest_streak"),
        comeback=points(change, measure="comeback"),
    )


def _streaks(table: DataFrame, setting: Setting) -> Sentences:
    on, off = (percent(table, tribute=arm) for arm in ("on", "off"))
    yield say(
        "The team that won a deal wins the next {on} of the time with tribute, and {off} without.",
        on=on,
        off=off,
    )


def _level_lead(table: DataFrame, setting: Setting) -> Sentences:
    on, off = (percent(table, tribute=arm, lead=3) for arm in ("on", "off"))
    yield say(
        "A team that has just won and leads by three levels wins {on} of matches with tribute, and {off} without.",
        on=on,
        off=off,
    )


def _levels(table: DataFrame, setting: Setting) -> Sentences:
    yield say(
        "With tribute, a team that has just won takes the match {share} of the time from 5 against 2.",
        share=percent(table, tribute="on", own_level="5", other_level="2"),
    )
    yield say(
        "From A against A it takes {share} of matches.",
        share=percent(table, tribute="on", own_level="A", other_level="A"),
    )


def _level_or_change(row: Row) -> Unit:
    return change_by_measure(row) if row["tribute"] == "on less off" else by_measure(row)


HEADLINES = ("effects", "resisting", "streaks", "matches", "owed", "resisted")

SECTIONS = {
    "effects": Section(
        Message("What does tribute cause?"),
        _effects,
        Chart(
            Message("What tribute gives the previous winners"),
            "effect",
            _CHANGE,
            only=_WON | {"owed": "all", "effect": ("whole rule", "cards", "lead", "interaction")},
            points=True,
            reference=0,
        ),
        change_by_measure,
        (terms.tribute, terms.OWED, terms.INTERACTION),
    ),
    "by_card": Section(
        Message("Does it matter which card is paid?"),
        _by_card,
        Chart(
            Message("The worth of the cards alone"),
            "card",
            _CHANGE,
            "owed",
            only=_WON
            | {"effect": "cards", "card": ("big joker", "small joker", "level card", "ace or lower")},
            points=True,
            reference=0,
        ),
        change_by_measure,
    ),
    "resisting": Section(
        Message("What is resisting worth?"),
        _resisting,
        Chart(Message("Resisting against paying"), "owed", _CHANGE, only=_WON, points=True, reference=0),
        change_by_measure,
        (terms.resist,),
    ),
    "owed": Section(
        Message("Who owes whom?"),
        _owed,
        Chart(Message("The kinds of tribute"), "owed", Message("share of tributes"), reference=0),
        terms=(terms.tribute, terms.OWED),
    ),
    "resisted": Section(
        Message("How often is tribute resisted?"),
        _resisted,
        Chart(Message("How often tribute is resisted"), "owed", Message("tributes resisted"), reference=0),
        terms=(terms.resist,),
    ),
    "naive": Section(
        Message("Why not compare with resisted deals?"),
        _naive,
        Chart(
            Message("A misleading gap: unresisted less resisted"),
            "owed",
            _CHANGE,
            only=_WON,
            points=True,
            reference=0,
        ),
        change_by_measure,
    ),
    "matches_as_played": Section(
        Message("How did the dataset's matches run?"),
        _matches_as_played,
        Chart(
            Message("Matches as played"),
            "measure",
            Message("mean number of deals"),
            only={"measure": ("deals", "longest_streak")},
            percent=False,
            reference=0,
        ),
    ),
    "matches": Section(
        Message("What does tribute do to a match?"),
        _matches,
        Chart(
            Message("What tribute changes in a match"),
            "measure",
            Message("change in deals"),
            only={"measure": ("deals", "longest_streak"), "tribute": "on less off"},
            percent=False,
            reference=0,
        ),
        _level_or_change,
    ),
    "streaks": Section(
        Message("Does winning breed winning?"),
        _streaks,
        Chart(
            Message("Winning twice running"),
            "tribute",
            Message("won by the previous winners"),
            only={"tribute": ("on", "off")},
            reference=0.5,
        ),
        _level_or_change,
    ),
    "level_lead": Section(
        Message("How safe is a lead?"),
        _level_lead,
        Chart(
            Message("The worth of a lead"),
            "lead",
            Message("matches won"),
            "tribute",
            curve=True,
            reference=0.5,
        ),
    ),
    "levels": Section(
        Message("Who wins from each pair of levels?"),
        _levels,
        Chart(
            Message("Winning from each pair of levels"),
            "other_level",
            Message("matches won"),
            "own_level",
            only={"tribute": "on", "own_level": ("5", "8", "J", "A"), "other_level": tuple(PLAIN_RANKS)},
            curve=True,
            reference=0.5,
        ),
    ),
}
