"""The arena's answer in words, and that of the match which ends tuning or training."""

from collections.abc import Iterator

import pandas as pd

from analytics.presentation import figures
from analytics.presentation.figures import NUMBER, POINTS, SHARE, SIGNED, Row, Unit
from analytics.presentation.passages import Passage, TextColumn, TextTable, paragraph
from analytics.presentation.result import Result
from analytics.presentation.tables import text_table
from simulator.games import game_named
from simulator.language import Message, said, say, say_count

_MEASURES = {
    "win_rate": Message("share of deals won"),
    "match_win_rate": Message("share of matches won"),
    "bombs_per_deal": Message("the team's bombs a deal"),
    "double_out_rate": Message("first and second out"),
    "pass_rate": Message("turns passed"),
}
_DECISIONS = {
    "better": Message("better"),
    "worse": Message("worse"),
    "equal": Message("equal"),
    "undecided": Message("undecided"),
}
_FAULTS = {
    "disconnected": Message("It disconnected."),
    "timeout": Message("It took too long to answer."),
    "nonsense": Message("It sent what the protocol does not allow."),
}
_MOST_VALUES_SHOWN = 12
_THOUSANDTHS = Unit(is_signed=True, decimals=3)


def arena_answer(found: Result, everything: bool) -> list[Passage]:
    """Which bot is better and by how much, or the ratings of three or more. `everything` adds how they play."""
    if "ratings" in found:
        headings = {"bot": say("bot"), "estimate": say("rating")}
        ratings = text_table(found["ratings"], SIGNED, headings=headings, cells={"bot": _bot}, hidden=["n"])
        passages = [Passage("", list(_on_the_field(found)), ratings)]
    else:
        sentences = [*_on_faults(found), *_on_two_bots(found)]
        passages = [Passage("", sentences, _measures_table(found["result"], found.game))]
    if everything and "ratings" in found:
        passages += [
            Passage(say("Each pairing"), (), _measures_table(found["result"], found.game)),
            Passage("", (), _verdicts_table(found["verdict"])),
            Passage(say("Each row's mean score against each column"), (), _cross_table(found["cross_table"])),
        ]
    if everything and "behaviour" in found:
        passages.append(Passage(say("How they play"), (), _measures_table(found["behaviour"], found.game)))
    return passages


def tuning_answer(found: Result, everything: bool, *, file: str, log: str) -> list[Passage]:
    """What was written and why, and the values that changed if they are few. With `everything`, all the values."""
    values = found["weights"]
    shown = values if everything else values[values["start"] != values["tuned"]]
    sentences = list(_on_tuning(found, file, log))
    passages = [Passage("", sentences, _measures_table(found["result"], found.game))]
    if len(shown) and (everything or len(shown) <= _MOST_VALUES_SHOWN):
        # As they would be typed into a file.
        table = [
            TextColumn(say("weight or parameter"), shown["feature"].tolist()),
            TextColumn(say("before tuning"), [f"{value:.4g}" for value in shown["start"]], is_number=True),
            TextColumn(say("after tuning"), [f"{value:.4g}" for value in shown["tuned"]], is_number=True),
        ]
        passages.append(Passage("", (), table))
    return passages


def _on_tuning(found: Result, file: str, log: str) -> Iterator[str]:
    [verdict] = found["verdict"].to_dict("records")
    [gain] = found["gain"].to_dict("records")
    if verdict["decision"] == "better":
        yield say(
            "On fresh deals the tuned values are better than the start, so {file} holds them.", file=file
        )
    elif verdict["decision"] == "worse":
        yield say(
            "On fresh deals the tuned values are worse than the start, so {file} holds the start.", file=file
        )
    else:
        yield say(
            "Fresh deals do not show that the tuned values are better, so {file} holds the start.", file=file
        )
    if gain["measure"] == "score":
        change = figures.score(gain, found.game)
        sought = figures.in_score_unit(f"{verdict['gain_sought']:.2f}", found.game)
        yield say(
            "Against {bots} they change the score by {change} a deal.", bots=gain["against"], change=change
        )
    else:
        change = figures.figure(gain, POINTS)
        sought = say("{change} points", change=f"{100 * verdict['gain_sought']:.2f}")
        yield say(
            "Against {bots} they change the share of deals won by {change}.",
            bots=gain["against"],
            change=change,
        )
    yield _basis(gain["n"], are_matches=False)
    if verdict["written"] == "start":
        yield say("The unproven values stay in {log}.", log=log)
        yield say(
            "A budget of about {budget:,} deals should show a gain of {gain}, if there is one. Run the same"
            " command with that budget, and the search goes on.",
            budget=verdict["budget_to_settle"],
            gain=sought,
        )


def _on_two_bots(found: Result) -> Iterator[str]:
    [verdict] = found["verdict"].to_dict("records")
    measures = _measures_of(found, verdict)
    yield _conclusion(verdict, measures)
    if verdict["pairs"]:
        yield say(
            "{bot} wins {won} of the deals, and averages {score} a deal.",
            bot=verdict["bot"],
            won=figures.figure(measures["win_rate"], SHARE),
            score=figures.score(measures["score"], found.game),
        )
    yield _basis(verdict["pairs"], are_matches="match_win_rate" in measures)
    if verdict["decision"] == "undecided":
        yield say("Four times as many pairs would halve the intervals.")


def _on_the_field(found: Result) -> Iterator[str]:
    best, second = found["ratings"].to_dict("records")[:2]
    verdicts = found["verdict"].to_dict("records")
    top_two = next(row for row in verdicts if {row["bot"], row["opponent"]} == {best["bot"], second["bot"]})
    measures = _measures_of(found, top_two)
    yield say(
        "{bot} has the highest rating, {score} a deal.",
        bot=best["bot"],
        score=figures.score(best, found.game),
    )
    # Their own pairing need not agree with their ratings, which count the other bots too.
    yield say("The top two, head to head: {conclusion}", conclusion=_conclusion(top_two, measures))
    yield say(
        "A rating is a bot's mean score against the whole field, with 0 against itself, so ratings add up to 0."
    )
    yield _basis(min(row["pairs"] for row in verdicts), are_matches="match_win_rate" in measures)


def _measures_of(found: Result, verdict: Row) -> dict[str, Row]:
    """The rows of `result` for the verdict's two bots, by measure."""
    table = found["result"]
    own = table[(table["bot"] == verdict["bot"]) & (table["opponent"] == verdict["opponent"])]
    return {row["measure"]: row for row in own.to_dict("records")}


def _conclusion(verdict: Row, measures: dict[str, Row]) -> str:
    """The verdict, which goes by the score, together with any clear share of wins that says otherwise."""
    bot, opponent = verdict["bot"], verdict["opponent"]
    ahead_on_score = {"better": bot, "worse": opponent}.get(verdict["decision"])
    otherwise = []
    for measure in ("match_win_rate", "win_rate"):
        row = measures.get(measure)
        if row is None or not (row["low"] > 0.5 or row["high"] < 0.5):
            continue
        more, fewer = (bot, opponent) if row["low"] > 0.5 else (opponent, bot)
        if more == ahead_on_score:
            continue
        if measure == "win_rate":
            otherwise.append(say("{bot} wins more deals than {opponent}.", bot=more, opponent=fewer))
        else:
            otherwise.append(say("{bot} wins more matches than {opponent}.", bot=more, opponent=fewer))

    if ahead_on_score:
        behind = opponent if ahead_on_score == bot else bot
        if otherwise:
            return paragraph([*otherwise, say("But {bot} has the higher mean score.", bot=ahead_on_score)])
        return say("{bot} is better than {opponent}.", bot=ahead_on_score, opponent=behind)
    if verdict["decision"] == "equal":
        if otherwise:
            return paragraph([*otherwise, say("In mean score they are equal, to within the margin.")])
        return say("{bot} and {opponent} are equal, to within the margin.", bot=bot, opponent=opponent)
    if otherwise:
        return paragraph([*otherwise, say("Which has the higher mean score is still open.")])
    return say("These deals do not tell {bot} and {opponent} apart.", bot=bot, opponent=opponent)


def _basis(pairs: int, *, are_matches: bool) -> str:
    if are_matches:
        return say_count(
            "This rests on {n:,} match, played from both sides. Intervals are 95%.",
            "This rests on {n:,} matches, each played from both sides. Intervals are 95%.",
            pairs,
        )
    return say_count(
        "This rests on {n:,} deal, played from both sides. Intervals are 95%.",
        "This rests on {n:,} deals, each played from both sides. Intervals are 95%.",
        pairs,
    )


def _on_faults(found: Result) -> Iterator[str]:
    for row in found["faults"].to_dict("records") if "faults" in found else ():
        yield say(
            "The client {client} stopped the run in deal {deal}, which does not count. {fault}",
            client=row["client"],
            deal=row["deal_id"],
            fault=_FAULTS[row["fault"]],
        )


def _measures_table(table: pd.DataFrame, game: str) -> TextTable:
    score = say("levels won a deal") if game_named(game).scores_in_levels else say("score won a deal")
    return text_table(
        table,
        lambda row: {"score": SIGNED, "bombs_per_deal": NUMBER}.get(row["measure"], SHARE),
        headings={"bot": say("bot"), "opponent": say("opponent"), "measure": say("what is measured")},
        cells={
            "bot": _bot,
            "opponent": lambda row: row["opponent"],
            "measure": lambda row: said(_MEASURES.get(row["measure"], score)),
        },
        hidden=["n"],
    )


def _bot(row: Row) -> str:
    """A bot's name stays as it is, even one that is also a label, such as `all`."""
    return row["bot"]


def _verdicts_table(verdicts: pd.DataFrame) -> TextTable:
    return [
        TextColumn(say("bot"), verdicts["bot"].tolist()),
        TextColumn(say("opponent"), verdicts["opponent"].tolist()),
        TextColumn(say("verdict on the score"), [said(_DECISIONS[word]) for word in verdicts["decision"]]),
        TextColumn(
            say("pairs played"), [figures.whole(pairs) for pairs in verdicts["pairs"]], is_number=True
        ),
    ]


def _cross_table(table: pd.DataFrame) -> TextTable:
    (_, bots), *opponents = table.items()
    columns = [TextColumn("", bots.tolist())]
    for opponent, scores in opponents:
        cells = [figures.amount(score, None, _THOUSANDTHS) for score in scores]
        columns.append(TextColumn(str(opponent), cells, is_number=True))
    return columns
