"""The snow study in words and charts."""

from pandas import DataFrame

from analytics.presentation import terms
from analytics.presentation.charts import Chart
from analytics.presentation.figures import NUMBER, SHARE, change_by_measure
from analytics.presentation.passages import TextTable
from analytics.presentation.section import Section, Sentences, number, percent, points, score
from analytics.presentation.setting import Setting
from analytics.presentation.tables import text_table
from simulator.language import Message, say


def _wins(table: DataFrame, setting: Setting) -> Sentences:
    yield say("The flag wins {share} of deals.", share=percent(table, win_by="flag"))
    by_points, both_out, sweep = (
        percent(table, win_by=way) for way in ("points", "double_out", "all_points")
    )
    yield say(
        "Reaching 140 points wins {points}, both partners going out {both_out}, and all 200 points {sweep}.",
        points=by_points,
        both_out=both_out,
        sweep=sweep,
    )


def _offers(table: DataFrame, setting: Setting) -> Sentences:
    yield say("Snow is offered in {share} of deals.", share=percent(table, measure="offered"))
    yield say(
        "In {share} of deals the offer comes when a team is already out, so that nothing is left to play.",
        share=percent(table, measure="offered_over"),
    )


def _outcomes(table: DataFrame, setting: Setting) -> Sentences:
    big, small, escaped = (percent(table, play="all", outcome=end) for end in ("big", "small", "escaped"))
    yield say("Of all offers of snow, {big} end in big snow and {small} in small snow.", big=big, small=small)
    yield say("The losers escape from {share}.", share=escaped)
    if setting.forced_snow == "always":
        yield say("Every offer was taken, whatever the bots would have chosen.")
    elif setting.forced_snow == "never":
        yield say("Every offer was declined, whatever the bots would have chosen.")
    elif table.loc[table["outcome"] == "declined", "estimate"].any():
        yield say("The winners decline {share}.", share=percent(table, play="all", outcome="declined"))
    else:
        yield say("No offer in the dataset was declined.")


def _gain(table: DataFrame, setting: Setting) -> Sentences:
    yield say(
        "With cards still to play, trying for snow is worth {gain} to each winner, against declining.",
        gain=score(table, setting.game, play="live", measure="gain"),
    )
    escaped = percent(table, play="live", measure="escaped")
    yield say("If every such offer is taken, the losers escape {share} of the time.", share=escaped)
    yield say(
        "An offer made when play is over is worth {gain}.",
        gain=score(table, setting.game, play="over", measure="gain"),
    )


def _chances(table: DataFrame, setting: Setting) -> Sentences:
    def chance(factor: str, value: str) -> str:
        return percent(table, factor=factor, value=value, measure="snowed")

    yield say(
        "A snow, big or small, succeeds {none} of the time against losers with no points, and {some} against 15.",
        none=chance("loser_points", "0"),
        some=chance("loser_points", "15"),
    )
    yield say(
        "It succeeds {few} of the time with 5 to 20 points unplayed, and {many} with 65 or more.",
        few=chance("unplayed_points", "5-20"),
        many=chance("unplayed_points", "65+"),
    )
    yield say(
        "A chooser with no bomb left succeeds {bare} of the time, and one with two or more {armed}.",
        bare=chance("chooser_bombs", "0"),
        armed=chance("chooser_bombs", "2+"),
    )


def _break_even(table: DataFrame, setting: Setting) -> Sentences:
    yield say(
        "Always trying for snow breaks even if an escape makes each winner lose {penalty} score points.",
        penalty=number(table, factor="all"),
    )
    score_on_escape = setting.rules["failed_snow_score"]
    if score_on_escape < 0:
        yield say("By these rules each loses {loss:,}.", loss=-score_on_escape)
    else:
        yield say("By these rules each loses nothing, and scores {score:,}.", score=score_on_escape)
    yield say("A negative loss is a score that the winners keep.")
    none, some = (number(table, factor="loser_points", value=value) for value in ("0", "15"))
    yield say(
        "Against losers with no points it breaks even at a loss of {none}, and against 15 at {some}.",
        none=none,
        some=some,
    )


def _readings(table: DataFrame, setting: Setting) -> Sentences:
    big = table[table["measure"] == "big"]
    yield say(
        "With every offer taken, {share} of deals end in big snow.",
        share=percent(big, reading="as the dataset"),
    )
    for reading in big["reading"]:
        if reading.startswith("cards_in_hand"):
            yield say("With {reading} it is {share}.", reading=reading, share=percent(big, reading=reading))


def _reading_changes(table: DataFrame, setting: Setting) -> Sentences:
    scores = table[table["measure"] == "score"]
    reading = scores["reading"].iloc[scores["estimate"].abs().argmax()]
    yield say(
        "Of the open readings, {reading} moves the winners' mean score most: by {change} a deal.",
        reading=reading,
        change=score(scores, setting.game, reading=reading),
    )
    yield say(
        "It changes the share of big snow by {change}.", change=points(table, reading=reading, measure="big")
    )


def _careers(table: DataFrame, setting: Setting) -> Sentences:
    target = table[(table["deals"] == 2000) & (table["career_score"] == 140)]
    yield say(
        "Within 2,000 deals, a player who wins half of them reaches the title 人 (140) with a chance of {chance}.",
        chance=percent(target, edge=0, quit_rate=0),
    )
    yield say("Winning 52% makes it {chance}.", chance=percent(target, edge=0.02, quit_rate=0))
    yield say(
        "Quitting one deal in a hundred brings that down to {chance}.",
        chance=percent(target, edge=0.02, quit_rate=0.01),
    )


HEADLINES = ("outcomes", "gain", "offers", "break_even", "wins")

SECTIONS = {
    "offers": Section(
        Message("How often is snow offered?"),
        _offers,
        Chart(Message("Offers of snow"), "measure", Message("share of deals"), reference=0),
        terms=(terms.snow,),
    ),
    "outcomes": Section(
        Message("How does an offer of snow end?"),
        _outcomes,
        Chart(
            Message("How offers end"),
            "outcome",
            Message("share of offers"),
            only={"play": "all"},
            reference=0,
        ),
    ),
    "gain": Section(
        Message("What does trying for snow gain?"),
        _gain,
        Chart(
            Message("Trying for snow against declining"),
            "play",
            Message("score points for each winner"),
            only={"measure": "gain", "play": ("live", "over")},
            percent=False,
            reference=0,
        ),
    ),
    "chances": Section(
        Message("When does snow succeed?"),
        _chances,
        Chart(
            Message("The chance of a snow"),
            "value",
            Message("snow succeeds"),
            key_prefix="factor",
            only={"measure": "snowed"},
        ),
        terms=(terms.CHOOSER,),
    ),
    "break_even": Section(
        Message("At what penalty does snow stop paying?"),
        _break_even,
        Chart(
            Message("The loss on an escape that breaks even"),
            "value",
            Message("score points for each winner"),
            key_prefix="factor",
            percent=False,
            long_tail=True,
            reference=0,
        ),
        NUMBER,
    ),
    "wins": Section(
        Message("How are deals won?"),
        _wins,
        Chart(Message("Ways to win"), "win_by", Message("share of deals"), reference=0),
        terms=(terms.FLAG,),
    ),
    "readings": Section(
        Message("Does the reading of the rules matter?"),
        _readings,
        Chart(
            Message("Big snow under each reading"),
            "reading",
            Message("share of deals"),
            only={"measure": "big"},
        ),
        terms=(terms.READING,),
    ),
    "reading_changes": Section(
        Message("Which reading matters most?"),
        _reading_changes,
        Chart(
            Message("What each reading changes"),
            "reading",
            Message("score points a deal"),
            only={"measure": "score"},
            percent=False,
            reference=0,
        ),
        change_by_measure,
    ),
    "careers": Section(
        Message("How far does a career go?"),
        _careers,
        Chart(
            Message("Titles within 2,000 deals, never quitting"),
            "career_score",
            Message("chance of reaching it"),
            "edge",
            only={"deals": 2000, "quit_rate": 0},
            curve=True,
            log_keys=True,
        ),
        SHARE,
        (terms.CAREER,),
    ),
}


def _penalties(table: DataFrame, game: str) -> TextTable:
    return text_table(table, NUMBER, game=game)


LAYOUTS = {"break_even_by_position": _penalties}
