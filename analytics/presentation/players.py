"""The study of players in words."""

import math

import pandas as pd

from analytics.presentation import figures
from analytics.presentation.charts import Chart
from analytics.presentation.passages import Passage, TextColumn, TextTable
from analytics.presentation.result import Result
from analytics.presentation.section import Section, Sentences
from analytics.presentation.setting import Setting
from analytics.presentation.tables import basis_passage
from analytics.ratings.top_place import CLEAR
from simulator.cards.names import both
from simulator.games import game_named
from simulator.language import Message, said, say

MOST_ROWS = 30
"""Of each table, unless everything is asked for."""

TITLES = {
    "record": Message("Standings"),
    "ratings": Message("Who is strongest?"),
    "partnerships": Message("Partnerships"),
    "form": Message("Form by date"),
}


def players_answer(found: Result, everything: bool) -> list[Passage]:
    """Who is best, the ratings and the standings. With `everything`, the partnerships and form follow."""
    most = None if everything else MOST_ROWS
    tables = ["ratings", "record", *(["partnerships", "form"] if everything else [])]
    return [
        *(passage(found, table, most) for table in tables if table in found),
        basis_passage(found["basis"]),
    ]


def passage(found: Result, table: str, most_rows: int | None) -> Passage:
    """The first rows of a table, under its title and the sentences that explain it."""
    rows = found[table]
    if table == "ratings":
        sentences = [*found.sentences(table), *_more_deals(found["top_place"]), _rating(found.setting)]
    elif table == "record":
        sentences = [say("These are plain counts, which allow for neither luck nor partners and opponents.")]
        if rows["last_places"].any():
            sentences.append(say("Nobody counts as last out in a double win."))
        if rows["unscored_deals"].any() and rows["score"].notna().any():
            sentences.append(say("Deals of which only the winner is known are no part of the net figure."))
        if rows["matches"].any() and rows["deals"].any():
            sentences.append(
                say("A match that was not finished is left out of the matches, but its deals count.")
            )
    else:
        sentences = [
            say(
                "The last figure is the team's score a deal, less what the ratings expect. Where its interval holds 0,"
                " luck can explain it."
            )
        ]
    if most_rows is not None and len(rows) > most_rows:
        sentences.append(say("These are the first {some:,} of {count:,}.", some=most_rows, count=len(rows)))
    return Passage(said(TITLES[table]), sentences, LAYOUTS[table](rows[:most_rows], found.game))


def _who_is_best(ratings: pd.DataFrame, setting: Setting) -> Sentences:
    groups = ratings["group"].max()
    if groups > 1:
        yield say(
            "Nobody can be called the best, since the players fall into {groups:,} groups that never meet.",
            groups=groups,
        )
        leader = ratings.loc[ratings["group"] == 1, "player"].iloc[0]
        yield say("In the largest group, nobody has a higher rating than {player}.", player=leader)
        return
    likeliest = ratings.nlargest(1, "best_chance").iloc[0]
    player = likeliest["player"]
    if pd.notna(likeliest["always_with"]):
        yield say(
            "The chance that the best player is one of {pair} is {chance}. They never played apart, so nothing shows"
            " which is the stronger.",
            pair=both([player, likeliest["always_with"]]),
            chance=_chance(2 * likeliest["best_chance"]),
        )
    elif likeliest["best_chance"] >= CLEAR:
        chance = _chance(likeliest["best_chance"])
        yield say("{player} is clearly the best, with a chance of {chance}.", player=player, chance=chance)
    else:
        yield say(
            "Nobody is clearly the best yet. {player} is the likeliest, with a chance of {chance}.",
            player=player,
            chance=_chance(likeliest["best_chance"]),
        )


def _more_deals(top_place: pd.DataFrame) -> Sentences:
    [row] = top_place.to_dict("records")
    if not row["is_clear"]:
        deals = int(round(row["estimate"], 1 - math.floor(math.log10(row["estimate"]))))
        yield say(
            "About {deals:,} more deals, with everybody changing partners and opponents, would give an even chance of"
            " settling the top place.",
            deals=deals,
        )


def _rating(setting: Setting) -> str:
    if game_named(setting.game).scores_in_levels:
        adds = say(
            "A rating is the levels that a player adds to the team in a deal; 0 is the average player."
        )
    else:
        adds = say("A rating is the score that a player adds to the team in a deal; 0 is the average player.")
    return say(
        "{rating} It allows for partners and opponents, and stays near 0 where deals are few.", rating=adds
    )


def _chance(share: float) -> str:
    """A chance that is never quite 0 or 1, though all the draws may agree."""
    return figures.rough_chance(min(max(share, 0.001), 0.999))


def _ratings_table(table: pd.DataFrame, game: str) -> TextTable:
    ranks = [
        str(best) if best == worst else f"{best}–{worst}"
        for best, worst in zip(table["best_rank"], table["worst_rank"], strict=True)
    ]
    columns = [
        TextColumn(say("player"), list(table["player"])),
        *_estimates(say("rating"), table),
        TextColumn(say("possible ranks"), ranks, is_number=True),
        TextColumn(say("chance of being best"), list(map(_chance, table["best_chance"])), is_number=True),
    ]
    if table["group"].max() > 1:
        columns += _counts(say("group"), table["group"])
    if "loss" in table:
        losses = table[["loss", "loss_low", "loss_high"]].set_axis(["estimate", "low", "high"], axis=1)
        cells = [figures.cell(row, figures.NUMBER) for row in losses.to_dict("records")]
        columns.append(TextColumn(say("loss a deal"), cells, is_number=True))
    return columns


def _record_table(table: pd.DataFrame, game: str) -> TextTable:
    return [
        TextColumn(say("player"), list(table["player"])),
        *_results(table, game),
        *_counts(say("double wins"), table["double_wins"]),
        *_counts(say("first out"), table["first_places"]),
        *_counts(say("last out"), table["last_places"]),
        *_matches(table),
        *_counts(say("drawn matches"), table["matches_drawn"]),
    ]


def _partnerships_table(table: pd.DataFrame, game: str) -> TextTable:
    names = [f"{one} + {other}" for one, other in zip(table["player"], table["partner"], strict=True)]
    return [TextColumn(say("partners"), names), *_against_ratings(table, game)]


def _form_table(table: pd.DataFrame, game: str) -> TextTable:
    return [
        TextColumn(say("player"), list(table["player"])),
        TextColumn(say("day"), list(table["date"]), is_number=True),
        *_against_ratings(table, game),
    ]


def _against_ratings(table: pd.DataFrame, game: str) -> TextTable:
    matches = [] if table["deals"].all() else _matches(table)
    return [*_results(table, game), *matches, *_estimates(say("against ratings"), table)]


def _results(table: pd.DataFrame, game: str) -> TextTable:
    """The deals, the wins and the total score, as far as any are known."""
    columns = []
    if table["deals"].any():
        columns += [
            TextColumn(heading, list(map(figures.whole, table[name])), is_number=True)
            for name, heading in (("deals", say("deals")), ("wins", say("wins")))
        ]
    if table["score"].notna().any():
        heading = say("net levels") if game_named(game).scores_in_levels else say("net score")
        cells = [
            "" if pd.isna(score) else "+" * int(score > 0) + figures.whole(score) for score in table["score"]
        ]
        columns.append(TextColumn(heading, cells, is_number=True))
    return columns


def _counts(heading: str, counts: pd.Series) -> TextTable:
    """A column of counts. One of only zeros is left out, since the records may simply not say."""
    return [TextColumn(heading, list(map(figures.whole, counts)), is_number=True)] if counts.any() else []


def _matches(table: pd.DataFrame) -> TextTable:
    cells = [f"{won:,}/{count:,}" for won, count in zip(table["matches_won"], table["matches"], strict=True)]
    return (
        [TextColumn(say("matches won of finished"), cells, is_number=True)] if table["matches"].any() else []
    )


def _estimates(heading: str, table: pd.DataFrame) -> TextTable:
    rows = table[["estimate", "low", "high"]].to_dict("records")
    is_fine = (table["high"] - table["low"]).min() < 0.1
    unit = figures.Unit(is_signed=True, decimals=3 if is_fine else 2)
    return [
        TextColumn(heading, [figures.amount(row["estimate"], row, unit) for row in rows], is_number=True),
        TextColumn(say("95% interval"), [figures.interval(row, unit) for row in rows], is_interval=True),
    ]


SECTIONS = {
    "ratings": Section(
        TITLES["ratings"],
        _who_is_best,
        Chart(
            Message("Ratings, with their 95% intervals"),
            "player",
            Message("added to the team's score a deal"),
            percent=False,
            reference=0,
            most_rows=MOST_ROWS,
        ),
        figures.SIGNED_HUNDREDTHS,
        terms=(_rating,),
        holds_for_few=True,
    ),
}
HEADLINES = ("ratings",)
LAYOUTS = {
    "ratings": _ratings_table,
    "record": _record_table,
    "partnerships": _partnerships_table,
    "form": _form_table,
}
