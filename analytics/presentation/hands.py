"""The hands study in words and charts."""

from pandas import DataFrame

from analytics.presentation.charts import Chart
from analytics.presentation.section import Section, Sentences, percent, signed


def _seats(table: DataFrame) -> Sentences:
    won, score = percent(table, seat=0, measure="won"), signed(table, seat=0, measure="score")
    yield f"Seats 0 and 2 win {won} of deals, and score {score} a deal."
    yield f"Seat 0 is first out in {percent(table, seat=0, measure='first_out')}."


def _fewest_plays(table: DataFrame) -> Sentences:
    usual = table["fewest_plays"].iloc[table["estimate"].argmax()]
    yield f"With nobody in the way, a hand as dealt most often takes {usual} plays to empty:"
    yield f"{percent(table, fewest_plays=usual)} of hands do."


def _by_fewest_plays(table: DataFrame) -> Sentences:
    won = table[table["measure"] == "won"]
    # The ends of the middle 80% of hands: beyond them there are too few to quote.
    reached = won["n"].cumsum() / won["n"].sum()
    for plays in dict.fromkeys(won.loc[reached >= share, "fewest_plays"].iloc[0] for share in (0.1, 0.9)):
        yield f"A hand that takes {plays} plays wins {percent(won, fewest_plays=plays)} of the time."


def _by_team_lead(table: DataFrame) -> Sentences:
    won = percent(table, plays_fewer="all", measure="won")
    yield f"The team whose hands take fewer plays wins {won} of deals."
    one, four = (percent(table, plays_fewer=lead, measure="won") for lead in "14")
    yield f"One play fewer wins {one}, and four fewer {four}."


SECTIONS = {
    "seats": Section(
        "How does each seat fare?",
        _seats,
        Chart(
            "Results by seat",
            "seat",
            "seat",
            "share of deals",
            "measure",
            only={"measure": ("won", "first_out")},
        ),
    ),
    "fewest_plays": Section(
        "How many plays does a hand need?",
        _fewest_plays,
        Chart("The fewest plays that empty a hand", "fewest_plays", "plays", "share of hands", curve=True),
    ),
    "by_fewest_plays": Section(
        "Does a shorter hand win?",
        _by_fewest_plays,
        Chart(
            "Results by the length of a hand",
            "fewest_plays",
            "fewest plays that empty it",
            "share of deals",
            series="measure",
            curve=True,
        ),
    ),
    "by_team_lead": Section(
        "Does the shorter pair of hands win?",
        _by_team_lead,
        Chart(
            "Winning with shorter hands",
            "plays_fewer",
            "plays fewer than the other team",
            "deals won",
            only={"measure": "won", "plays_fewer": ("1", "2", "3", "4", "5", "6+")},
            curve=True,
            reference=0.5,
        ),
    ),
}
