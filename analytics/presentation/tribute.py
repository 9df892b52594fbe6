"""The tribute study in words and charts."""

from pandas import DataFrame

from analytics.presentation.charts import Chart
from analytics.presentation.section import Section, Sentences, number, percent, points, signed
from simulator.cards import PLAIN_RANKS

_WON = {"measure": "won"}
_CHANGE = "change in win rate (points)"


def _owed(table: DataFrame) -> Sentences:
    single, partner, double = (percent(table, owed=owed) for owed in ("single", "partner", "double"))
    yield f"After a deal, one opponent owes the first player {single} of the time (single),"
    yield f"their own partner owes {partner} (partner), and both opponents {double} (double)."


def _resisted(table: DataFrame) -> Sentences:
    yield f"A single tribute is resisted {percent(table, owed='single')} of the time."
    yield f"A double one is resisted {percent(table, owed='double')} of the time."


def _naive(table: DataFrame) -> Sentences:
    gap = points(table, owed="all", measure="won")
    yield f"The previous winners' win rate in paid deals differs from that in resisted deals by {gap}."
    yield "That is not the effect of tribute, since whoever resists holds both big jokers."


def _effects(table: DataFrame) -> Sentences:
    whole, cards, lead, interaction = (
        points(table, effect=effect, owed="all", measure="won")
        for effect in ("whole rule", "cards", "lead", "interaction")
    )
    levels = signed(table, effect="whole rule", owed="all", measure="score")
    yield f"Where tribute is paid, the whole rule changes the previous winners' win rate by {whole},"
    yield f"and their score by {levels} levels a deal."
    yield f"The cards account for {cards}, giving the lead to the payer for {lead},"
    yield f"and the two together for a further {interaction}."
    single, partner, double = (
        points(table, effect="whole rule", owed=owed, measure="won")
        for owed in ("single", "partner", "double")
    )
    yield f"A single tribute is worth {single}, one between partners {partner} and a double one {double}."
    naive = points(table, effect="naive", owed="all", measure="won")
    yield f"Comparing paid with resisted deals would have said {naive}."


def _by_card(table: DataFrame) -> Sentences:
    big, level = (
        points(table, effect="cards", owed="single", card=card, measure="won")
        for card in ("big joker", "level card")
    )
    yield f"In a single tribute, the exchange is worth {big} to the receivers when a big joker is paid,"
    yield f"and {level} when a level card is."


def _resisting(table: DataFrame) -> Sentences:
    won, levels = points(table, owed="all", measure="won"), signed(table, owed="all", measure="score")
    yield f"Against paying with the same cards, resisting changes its team's win rate by {won},"
    yield f"and its score by {levels} levels."
    yield f"For a double tribute the change is {points(table, owed='double', measure='won')}."


def _matches_as_played(table: DataFrame) -> Sentences:
    deals, streak = (number(table, measure=measure) for measure in ("deals", "longest_streak"))
    yield f"A match that has a winner lasts {deals} deals, and its longest streak of wins is {streak}."
    yield f"In {percent(table, measure='comeback')} the winners were at some time four or more levels behind."


def _matches(table: DataFrame) -> Sentences:
    for measure, subject, written, change in (
        ("deals", "The number of deals in a match", number, signed),
        ("longest_streak", "Its longest streak of wins", number, signed),
        ("comeback", "The share won from four or more levels behind", percent, points),
    ):
        on, off = (written(table, tribute=arm, measure=measure) for arm in ("on", "off"))
        gap = change(table, tribute="on less off", measure=measure)
        yield f"{subject} is {on} with tribute and {off} without, a difference of {gap}."


def _streaks(table: DataFrame) -> Sentences:
    on, off = (percent(table, tribute=arm) for arm in ("on", "off"))
    yield f"The team that won a deal wins the next {on} of the time with tribute, and {off} without."


def _level_lead(table: DataFrame) -> Sentences:
    on, off = (percent(table, tribute=arm, lead=3) for arm in ("on", "off"))
    yield f"A team that has just won and leads by three levels wins {on} of matches with tribute,"
    yield f"and {off} without."


def _levels(table: DataFrame) -> Sentences:
    early = percent(table, tribute="on", own_level="5", other_level="2")
    yield f"With tribute, a team that has just won takes the match {early} of the time from 5 against 2."
    yield f"From A against A it wins {percent(table, tribute='on', own_level='A', other_level='A')}."


SECTIONS = {
    "owed": Section(
        "Who owes whom?", _owed, Chart("Tribute owed", "owed", "tribute", "share of deals", reference=0)
    ),
    "resisted": Section(
        "How often is it resisted?",
        _resisted,
        Chart("Tribute resisted", "owed", "tribute", "share resisted", reference=0),
    ),
    "naive": Section(
        "What does the naive comparison say?",
        _naive,
        Chart(
            "Paid less resisted deals",
            "owed",
            "tribute",
            "gap in win rate (points)",
            only=_WON,
            points=True,
            reference=0,
        ),
    ),
    "effects": Section(
        "What does tribute cause?",
        _effects,
        Chart(
            "What tribute gives the previous winners",
            "effect",
            "effect",
            _CHANGE,
            "owed",
            only=_WON | {"owed": ("single", "partner", "double")},
            points=True,
            reference=0,
        ),
    ),
    "by_card": Section(
        "Does it matter which card is paid?",
        _by_card,
        Chart(
            "The worth of the cards alone",
            "card",
            "highest card paid",
            _CHANGE,
            "owed",
            only=_WON
            | {"effect": "cards", "card": ("ace or lower", "level card", "small joker", "big joker")},
            points=True,
            reference=0,
        ),
    ),
    "resisting": Section(
        "What is resisting worth?",
        _resisting,
        Chart("Resisting against paying", "owed", "tribute", _CHANGE, only=_WON, points=True, reference=0),
    ),
    "matches_as_played": Section(
        "How did the dataset's matches run?",
        _matches_as_played,
        Chart(
            "Matches as played",
            "measure",
            "length",
            "mean number of deals",
            only={"measure": ("deals", "longest_streak")},
            percent=False,
            reference=0,
        ),
    ),
    "matches": Section(
        "What does tribute do to a match?",
        _matches,
        Chart(
            "Matches with and without tribute",
            "measure",
            "length",
            "mean number of deals",
            "tribute",
            series_label="tribute {}",
            only={"measure": ("deals", "longest_streak"), "tribute": ("on", "off")},
            percent=False,
            reference=0,
        ),
    ),
    "streaks": Section(
        "Does winning breed winning?",
        _streaks,
        Chart(
            "Winning twice running",
            "tribute",
            "tribute",
            "deals won by the previous winners",
            only={"tribute": ("on", "off")},
            reference=0.5,
        ),
    ),
    "level_lead": Section(
        "How safe is a lead?",
        _level_lead,
        Chart(
            "The worth of a lead",
            "lead",
            "levels ahead, having just won a deal",
            "matches won",
            "tribute",
            series_label="tribute {}",
            curve=True,
            reference=0.5,
        ),
    ),
    "levels": Section(
        "Who wins from each pair of levels?",
        _levels,
        Chart(
            "Winning from each pair of levels",
            "other_level",
            "the other team's level",
            "matches won",
            series="own_level",
            series_label="just won, at {}",
            only={"tribute": "on", "own_level": ("5", "8", "J", "A"), "other_level": tuple(PLAIN_RANKS)},
            curve=True,
            reference=0.5,
        ),
    ),
}
