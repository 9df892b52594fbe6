"""The study of mistakes in words."""

import pandas as pd

from analytics.presentation import figures
from analytics.presentation.charts import Chart
from analytics.presentation.passages import Passage, TextColumn, TextTable, Verbatim
from analytics.presentation.result import Result
from analytics.presentation.section import Section, Sentences, number
from analytics.presentation.setting import Setting
from analytics.presentation.tables import basis_passage
from simulator.games import game_named
from simulator.language import Message, said, say

_MOST_ROWS = 12
"""Of each table, unless everything is asked for."""
_HONEST = Message(
    "A loss is what a move costs against the model's, if the model plays on. One turn's price is hindsight, so only"
    " means are given."
)
_HALVES = Message("The situations were found on one half of the deals, and priced on the other.")


def mistakes_answer(found: Result, everything: bool) -> list[Passage]:
    """What each player loses, the situations that cost most, and how to check them."""
    most = None if everything else _MOST_ROWS
    players, situations = found["players"], found["situations"]
    worst_players = players if everything else players.tail(_MOST_ROWS)
    headline = found.sentences("players") or [say("There are too few deals to say.")]
    passages = [Passage("", headline, _players_table(worst_players, found.game))]
    if len(situations):
        sentences = [*found.sentences("situations"), said(_HALVES)]
        passages.append(Passage("", sentences, _situations_table(situations[:most], found.game)))
        passages += [_how_to_check(row) for row in situations[: None if everything else 1].to_dict("records")]
    else:
        passages.append(Passage("", [say("No situation was found that surely costs a player anything.")]))
    return [*passages, Passage("", [said(_HONEST)]), basis_passage(found["basis"])]


def _how_to_check(row: figures.Row) -> Passage:
    title = say("{item}: {fact}", item=row["player"], fact=row["situation"])
    lines = [
        Verbatim(say("Its SQL condition: {condition}", condition=row["condition"])),
        say("Real play-outs give what it costs each time:"),
        *(Verbatim(f"  {command}") for command in row["command"].split("\n")),
    ]
    return Passage(title, lines)


def _players(table: pd.DataFrame, setting: Setting) -> Sentences:
    firm = table[table["n"] >= figures.FEWEST_TO_QUOTE]
    worst = firm.nlargest(1, "estimate")
    loss = figures.in_score_unit(number(worst), setting.game)
    yield say(
        "Against the model's moves, {player} loses {loss} a deal in one seat.",
        player=worst["player"].iloc[0],
        loss=loss,
    )


def _situations(table: pd.DataFrame, setting: Setting) -> Sentences:
    yield say(
        "The costliest situation is that {player} {situation}: {loss} a deal.",
        player=table["player"].iloc[0],
        situation=table["situation"].iloc[0],
        loss=figures.in_score_unit(number(table), setting.game),
    )


def _loss_column(table: pd.DataFrame, game: str) -> TextColumn:
    heading = say("levels lost a deal") if game_named(game).scores_in_levels else say("score lost a deal")
    return TextColumn(heading, [figures.cell(row, figures.NUMBER) for row in table.to_dict("records")], True)


def _players_table(table: pd.DataFrame, game: str) -> TextTable:
    return [
        TextColumn(say("player"), list(table["player"])),
        _loss_column(table, game),
        TextColumn(say("seats in deals"), [figures.whole(n) for n in table["n"]], is_number=True),
    ]


def _situations_table(table: pd.DataFrame, game: str) -> TextTable:
    examples = [
        say("deal {deal}", deal=deal)
        if pd.isna(turn)
        else say("deal {deal}, turn {turn}", deal=deal, turn=turn)
        for deal, turn in zip(table["deal_id"], table["turn"], strict=True)
    ]
    return [
        TextColumn(say("player"), list(table["player"])),
        _loss_column(table, game),
        TextColumn(say("times a deal"), [figures.plain(times) for times in table["times_a_deal"]], True),
        TextColumn(say("to look at"), examples),
        TextColumn(say("situation"), [said(words) for words in table["situation"]]),
    ]


SECTIONS = {
    "players": Section(
        Message("What does each player lose?"),
        _players,
        Chart(Message("What a seat loses"), "player", Message("loss a deal"), percent=False, reference=0),
        figures.NUMBER,
        terms=(_HONEST,),
    ),
    "situations": Section(
        Message("Where is it lost?"),
        _situations,
        Chart(
            Message("The situations that cost most"),
            "situation",
            Message("loss a deal"),
            series="player",
            percent=False,
            reference=0,
        ),
        figures.NUMBER,
        terms=(_HALVES,),
    ),
}
HEADLINES = ("situations", "players")
LAYOUTS = {"players": _players_table, "situations": _situations_table}
