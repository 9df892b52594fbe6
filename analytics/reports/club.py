"""How the report of people's records opens: who played, the plain counts and standings, and the ratings."""

import re
from typing import Any

from analytics.presentation import players as players_words
from analytics.presentation.passages import paragraph
from analytics.presentation.result import Result
from analytics.reports.html_tables import html_columns
from simulator.cards.names import first_few, listed
from simulator.language import said, say

_MOST_NAMES = 40
_MOST_ROWS = 200
_MOST_UNFOLDED_ROWS = 40
_WHOLE_DATE = re.compile("[0-9]{4}-[0-9]{2}-[0-9]{2}")
"""Only of such dates is it known which is the first."""


def who_played(players: Result) -> list[str]:
    """The sentences that name the players, and the days on which they played."""
    names = list(players["record"]["player"])
    named = first_few(names, _MOST_NAMES, lambda some: listed(sorted(some)))
    sentences = [say("There were {count:,} players: {names}.", count=len(names), names=named)]
    dates = sorted(set(players["form"]["date"])) if "form" in players else []
    if len(dates) == 1:
        sentences.append(say("They played on {date}.", date=dates[0]))
    elif not all(map(_WHOLE_DATE.fullmatch, dates)):
        sentences.append(say("They played on {count:,} days.", count=len(dates)))
    elif dates:
        sentences.append(
            say(
                "They played on {count:,} days, from {first} to {last}.",
                count=len(dates),
                first=dates[0],
                last=dates[-1],
            )
        )
    return sentences


def players_sections(players: Result) -> list[dict[str, Any]]:
    """What the template shows of each table of the study of players. One day has no form to show."""
    sections = []
    for table in players_words.TITLES:
        if table not in players or (table == "form" and players[table]["date"].nunique() < 2):
            continue
        title, sentences, text_table = players_words.passage(players, table, _MOST_ROWS)
        is_ratings = table == "ratings"
        sections.append(
            {
                "name": table,
                "title": title,
                "answer": sentences[0] if is_ratings else "",
                "text": paragraph(sentences[is_ratings:]),
                "notes": [said(note) for note in players.notes] if is_ratings else [],
                "columns": html_columns(text_table or [], may_join_keys=False),
                "is_folded": table in ("partnerships", "form") and len(players[table]) > _MOST_UNFOLDED_ROWS,
            }
        )
    return sections
