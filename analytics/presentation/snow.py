"""The snow study in words and charts."""

from pandas import DataFrame

from analytics.presentation.charts import Chart
from analytics.presentation.section import Section, Sentences, number, percent, points, signed


def _wins(table: DataFrame) -> Sentences:
    flag, by_points, double_out, sweep = (
        percent(table, win_by=way) for way in ("flag", "points", "double_out", "all_points")
    )
    yield f"The flag wins {flag} of deals, 140 points {by_points}, a double out {double_out}"
    yield f"and all 200 points {sweep}."


def _offers(table: DataFrame) -> Sentences:
    yield f"Snow is offered in {percent(table, measure='offered')} of deals."
    over = percent(table, measure="offered_over")
    yield f"In {over} of deals the offer comes when a team is already out, so that nothing is left to play."


def _outcomes(table: DataFrame) -> Sentences:
    play = "live" if (table["play"] == "live").any() else "all"
    big, small, escaped, declined = (
        percent(table, play=play, outcome=outcome) for outcome in ("big", "small", "escaped", "declined")
    )
    offers = "offers with cards still to play" if play == "live" else "offers"
    yield f"Of the {offers}, {big} end in big snow and {small} in small snow;"
    yield f"the losers escape in {escaped}, and {declined} are declined."


def _gain(table: DataFrame) -> Sentences:
    gain, escaped = signed(table, play="live", measure="gain"), percent(table, play="live", measure="escaped")
    yield f"When every offer with cards still to play is taken, the losers escape {escaped} of the time,"
    yield f"and each winner scores {gain} against declining."
    yield f"An offer made when play is over is worth {signed(table, play='over', measure='gain')}."


def _chances(table: DataFrame) -> Sentences:
    def chance(factor: str, value: str) -> str:
        return percent(table, factor=factor, value=value, measure="snowed")

    none, fifteen = chance("loser_points", "0"), chance("loser_points", "15")
    yield f"A snow, big or small, succeeds {none} of the time against no points and {fifteen} against 15."
    few, many = chance("unplayed_points", "5-20"), chance("unplayed_points", "65+")
    yield f"It succeeds {few} of the time with 5 to 20 points unplayed, and {many} with 65 or more."
    bare, armed = chance("chooser_bombs", "0"), chance("chooser_bombs", "2+")
    yield f"A chooser with no bomb left succeeds {bare} of the time, and one with two or more {armed}."


def _break_even(table: DataFrame) -> Sentences:
    penalty = number(table, factor="all")
    yield f"Taking every offer with cards still to play would stop paying if an escape made each winner lose {penalty}."
    none, fifteen = (number(table, factor="loser_points", value=value) for value in ("0", "15"))
    yield f"Against no points that penalty is {none}, and against 15 points {fifteen}."
    yield "A negative penalty is a score that the winners keep; by the usual rules they keep 1."


def _readings(table: DataFrame) -> Sentences:
    big = table[table["measure"] == "big"]
    yield f"With every offer taken, {percent(big, reading='as the dataset')} of deals end in big snow."
    for reading in big["reading"]:
        if reading.startswith("cards_in_hand"):
            yield f"With {reading} it is {percent(big, reading=reading)}."


def _reading_changes(table: DataFrame) -> Sentences:
    scores = table[table["measure"] == "score"]
    reading = scores["reading"].iloc[scores["estimate"].abs().argmax()]
    score, big = signed(scores, reading=reading), points(table, reading=reading, measure="big")
    yield f"Of the open readings, {reading} moves the winners' mean score most: by {score} a deal."
    yield f"It changes the share of big snow by {big}."


def _careers(table: DataFrame) -> Sentences:
    target = table[(table["deals"] == 2000) & (table["career_score"] == 140)]
    even, skilled = (percent(target, edge=edge, quit_rate=0) for edge in (0, 0.02))
    yield f"Within 2,000 deals, a player who wins half of them reaches 140 (人) with a chance of {even}."
    yield f"Winning 52% makes it {skilled}."
    yield f"Quitting one deal in a hundred brings that down to {percent(target, edge=0.02, quit_rate=0.01)}."


SECTIONS = {
    "wins": Section("How are deals won?", _wins, Chart("Ways to win", "win_by", "won by", "share of deals")),
    "offers": Section(
        "How often is snow offered?",
        _offers,
        Chart("Offers of snow", "measure", "offer", "share of deals", reference=0),
    ),
    "outcomes": Section(
        "How does it end?",
        _outcomes,
        Chart(
            "How offers end",
            "outcome",
            "outcome",
            "share of offers",
            "play",
            "{} offers",
        ),
    ),
    "gain": Section(
        "What does snowing gain?",
        _gain,
        Chart(
            "Snowing against declining",
            "play",
            "state of play",
            "score gained by each winner",
            only={"measure": "gain"},
            percent=False,
            reference=0,
        ),
    ),
    "chances": Section(
        "When does it succeed?",
        _chances,
        Chart(
            "The chance of a snow",
            "value",
            "position",
            "big or small snow",
            key_prefix="factor",
            only={"measure": "snowed"},
        ),
    ),
    "break_even": Section(
        "What penalty would make it a real choice?",
        _break_even,
        Chart(
            "Where snowing stops paying",
            "value",
            "what the chooser sees",
            "loss on an escape that breaks even",
            key_prefix="factor",
            percent=False,
            long_tail=True,
            reference=0,
        ),
    ),
    "readings": Section(
        "Does the reading of the rules matter?",
        _readings,
        Chart(
            "Snow under each reading",
            "reading",
            "reading",
            "share of deals",
            "measure",
            "{} snow",
            only={"measure": ("big", "small")},
        ),
    ),
    "reading_changes": Section(
        "Which reading matters most?",
        _reading_changes,
        Chart(
            "What each reading changes",
            "reading",
            "reading",
            "change in mean score",
            only={"measure": "score"},
            percent=False,
            reference=0,
        ),
    ),
    "careers": Section(
        "How far does a career go?",
        _careers,
        Chart(
            "Titles within 2,000 deals, never quitting",
            "career_score",
            "career score that earns the title",
            "chance of reaching it",
            "edge",
            "edge of {:.0%}",
            only={"deals": 2000, "quit_rate": 0},
            curve=True,
            log_keys=True,
        ),
    ),
}
