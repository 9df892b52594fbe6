"""The studies. A new one is a module here, a module in `analytics.presentation`, and an entry below."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import pandas as pd

from analytics.presentation import bombs as bombs_words
from analytics.presentation import fairness as fairness_words
from analytics.presentation import hands as hands_words
from analytics.presentation import lore as lore_words
from analytics.presentation import luck as luck_words
from analytics.presentation import mistakes as mistakes_words
from analytics.presentation import players as players_words
from analytics.presentation import snow as snow_words
from analytics.presentation import tribute as tribute_words
from analytics.presentation.passages import TextTable
from analytics.presentation.result import Answer
from analytics.presentation.section import Section
from analytics.studies import bombs, fairness, hands, lore, luck, mistakes, players, snow, tribute
from analytics.studies.context import Part
from simulator.language import Message


class StudyPlan(NamedTuple):
    """The parts of a study, and how their tables are presented."""

    title: str
    parts: Mapping[str, Mapping[str, Part]]
    """For each game that the study fits, the functions that give its tables, by what they are about."""
    sections: Mapping[str, Section]
    """For each table that has them, its words and its chart, in the order of the report."""
    headlines: tuple[str, ...]
    """The tables whose answers come first, in order."""
    in_report: bool = True
    layouts: Mapping[str, Callable[[pd.DataFrame, str], TextTable]] = {}
    """For tables with a layout of their own, what makes it from the table and the game."""
    answer: Answer | None = None
    """For a study that is not told by its headlines and one table."""
    may_be_empty: tuple[str, ...] = ()
    """The tables that stay though they have no rows, since that is an answer too."""
    takes_several: bool = False
    """Whether it takes several datasets that were opened together."""
    takes_partial_records: bool = False
    """Whether unfinished deals, and deals with only some hands known, stay in the views."""
    is_about_players: bool = False
    """Whether it judges those who played, and not the game."""


STUDIES = {
    "bombs": StudyPlan(Message("Bombs"), bombs.PARTS, bombs_words.SECTIONS, bombs_words.HEADLINES),
    "tribute": StudyPlan(Message("Tribute"), tribute.PARTS, tribute_words.SECTIONS, tribute_words.HEADLINES),
    "snow": StudyPlan(
        Message("Snow"), snow.PARTS, snow_words.SECTIONS, snow_words.HEADLINES, layouts=snow_words.LAYOUTS
    ),
    "hands": StudyPlan(Message("Hands and seats"), hands.PARTS, hands_words.SECTIONS, hands_words.HEADLINES),
    "luck": StudyPlan(Message("Luck"), luck.PARTS, luck_words.SECTIONS, luck_words.HEADLINES),
    "fairness": StudyPlan(
        Message("Fairness"),
        fairness.PARTS,
        fairness_words.SECTIONS,
        fairness_words.HEADLINES,
        in_report=False,
        layouts=fairness_words.LAYOUTS,
        answer=fairness_words.fairness_answer,
        takes_partial_records=True,
    ),
    "lore": StudyPlan(
        Message("Table lore"),
        lore.PARTS,
        lore_words.SECTIONS,
        lore_words.HEADLINES,
        in_report=False,
        layouts=lore_words.LAYOUTS,
    ),
    "mistakes": StudyPlan(
        Message("Mistakes"),
        mistakes.PARTS,
        mistakes_words.SECTIONS,
        mistakes_words.HEADLINES,
        in_report=False,
        layouts=mistakes_words.LAYOUTS,
        answer=mistakes_words.mistakes_answer,
        may_be_empty=("situations",),
        is_about_players=True,
    ),
    "players": StudyPlan(
        Message("players"),
        players.PARTS,
        players_words.SECTIONS,
        players_words.HEADLINES,
        in_report=False,
        layouts=players_words.LAYOUTS,
        answer=players_words.players_answer,
        takes_several=True,
        is_about_players=True,
    ),
}
