"""What a record says of a stored deal, so that importing it gives the same rows again."""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import groupby
from operator import itemgetter
from typing import TYPE_CHECKING, Any, NamedTuple

from simulator.cards import SEATS
from simulator.cards.notation import NO_SUIT, without_suits
from simulator.games import Game
from simulator.records.formats.facts import fact_columns
from simulator.records.formats.remarks import SUITS_TAG, UNKNOWN
from simulator.records.formats.sides import restated
from simulator.referee.written import SEAT_COUNTS, TRANSFERS, Row
from simulator.schema.options import Rules

if TYPE_CHECKING:
    import pyarrow as pa

Line = tuple[int | None, int | None, int | None, str, str | None, str | None]
"""A turn, a choice or a quit, as `LINE_COLUMNS`."""
LINE_COLUMNS = ("turn", "trick", "seat", "kind", "play_rank", "cards")

_CHOICES = {"declined": "decline", "escaped": "snow", "small": "snow", "big": "snow"}
"""The winners' choice, by the deal's `snow`."""


class Transfer(NamedTuple):
    """A payment or a return."""

    kind: str
    seat: int
    card: str
    to: int | None


class Transcript(NamedTuple):
    """One deal as a record gives it, with its facts and cards as text."""

    deal_id: int
    match_id: int | None
    ended_by: str | None
    players: list[str | None]
    facts: dict[str, str]
    hands: dict[int, str]
    transfers: list[Transfer]
    lines: list[Line]
    declared: set[int]
    """The turns whose cards can be read in several ways."""
    remarks: dict[str, str]


class Before(NamedTuple):
    """What still holds from the deal before, in the same file."""

    match_id: int | None = None
    has_players: bool = False


def transcripts(game: Game, rules: Rules, kind: str, views: Mapping[str, "pa.Table"]) -> Iterator[Transcript]:
    """The transcript of each deal in `views`, whose rows are in order. `kind` is that of their dataset."""
    rows = {view: _by_first_column(table) for view, table in views.items() if view != "plays"}
    lines, wild_turns = _lines(views["plays"]) if "plays" in views else ({}, {})
    for deal_id in sorted({*rows["hands"], *rows.get("deals", ()), *rows.get("sides", ())}):
        own = {view: by_deal.get(deal_id, []) for view, by_deal in rows.items()}
        deal = own["deals"][0] if own.get("deals") else {}
        seats = own.get("seats", [])
        turns = lines.get(deal_id, [])
        match_id = None if kind == "replayed" else deal.get("match_id")
        if deal:
            facts = _facts(game, deal, seats, has_turns=bool(turns), in_match=match_id is not None)
        else:
            facts = {"level": own["hands"][0].get("level")} if own["hands"] else {}
        players = [row["player"] for row in seats] or [None] * SEATS
        remarks = {row["name"]: row["value"] for row in own.get("tags", ())}
        if sides := own.get("sides"):
            players, result, of_sides = restated(sides)
            match_id = sides[0]["match_id"]
            facts |= result
            remarks |= of_sides
        is_bare = remarks.get(SUITS_TAG) == UNKNOWN and not turns and not own.get("tributes")
        # Only people stop by a clock of their own. A simulated match must end by its rules.
        ended_by = _stated_ending(rows["matches"].get(match_id, [])) if kind == "imported" else None
        declared = {
            turn
            for turn in wild_turns.get(deal_id, ())
            if _has_several_readings(game, turns[turn][-1], deal["level"], rules)
        }
        yield Transcript(
            deal_id,
            match_id,
            ended_by,
            players,
            {name: _written(value) for name, value in facts.items() if value is not None},
            {row["seat"]: _as_ranks(row["cards"]) if is_bare else row["cards"] for row in own["hands"]},
            _transfers(own.get("tributes", [])),
            _with_choices(turns, deal),
            declared,
            remarks,
        )


def _as_ranks(cards: str) -> str:
    return " ".join(without_suits(cards.split())).replace(NO_SUIT, "")


def _by_first_column(table: "pa.Table") -> dict[Any, list[Row]]:
    return {key: list(rows) for key, rows in groupby(table.to_pylist(), itemgetter(table.column_names[0]))}


def _lines(plays: "pa.Table") -> tuple[dict[int, list[Line]], dict[int, list[int]]]:
    """Each deal's turns, and the numbers of those that have wilds, by `deal_id`."""
    import numpy as np

    lines = list(zip(*(plays[name].to_numpy().tolist() for name in LINE_COLUMNS), strict=True))
    deal_ids = plays["deal_id"].to_numpy()
    wild_turns: dict[int, list[int]] = {}
    if "wilds" in plays.column_names:
        for at in np.flatnonzero(plays["wilds"].to_numpy()).tolist():
            wild_turns.setdefault(int(deal_ids[at]), []).append(lines[at][0])
    ids, starts, counts = (
        part.tolist() for part in np.unique(deal_ids, return_index=True, return_counts=True)
    )
    by_deal = zip(ids, starts, counts, strict=True)
    return {deal_id: lines[start : start + count] for deal_id, start, count in by_deal}, wild_turns


def _facts(game: Game, deal: Row, seats: list[Row], *, has_turns: bool, in_match: bool) -> Row:
    """What the record states of a deal: with its turns only its headline, and without them all that is stored."""
    referee = game.deal_referee
    facts = {"deal_no": deal["deal_no"]} if in_match else {}
    if has_turns:
        facts |= {name: deal[name] for name in referee.headline + referee.match_state if deal[name] != []}
    else:
        stored = [name for name, column in fact_columns(game).items() if column.sql is None]
        facts |= {name: deal[name] for name in stored if name != "deal_no"}
        for name in SEAT_COUNTS:
            counts = [seat[name] for seat in seats]
            if counts and None not in counts:
                facts[name] = counts
    if not in_match:
        facts |= dict.fromkeys(referee.match_state)
    return facts


def _stated_ending(match_rows: list[Row]) -> str | None:
    """The `ended_by` of a match that was stopped at a limit."""
    ended_by = match_rows[0].get("ended_by") if match_rows else None
    return ended_by if ended_by in ("deals", "time") else None


@lru_cache(maxsize=1 << 14)
def _has_several_readings(game: Game, cards: str, level: str, rules: Rules) -> bool:
    return len(game.combinations.readings(cards.split(), level, rules)) > 1


def _transfers(rows: list[Row]) -> list[Transfer]:
    """The payments and then the returns, from the rows of `tributes`."""
    pay, give_back = TRANSFERS
    payments = [Transfer(pay, row["payer"], row["paid"], row["receiver"]) for row in rows]
    returns = [Transfer(give_back, row["receiver"], row["returned"], row["payer"]) for row in rows]
    return [transfer for transfer in payments + returns if transfer.card]


def _with_choices(turns: list[Line], deal: Row) -> list[Line]:
    """The turns with the choice of snow and any quit among them, of which the tables keep only the outcome."""
    if turns and (choice := _CHOICES.get(deal.get("snow", ""))):
        turns.insert(deal["decided_turn"] + 1, (None, None, None, choice, None, None))
    if turns and deal.get("quitter") is not None:
        turns.append((None, None, deal["quitter"], "quit", None, None))
    return turns


def _written(value: Any) -> str:
    """A fact as text."""
    if isinstance(value, list):
        return " ".join(map(str, value)) or "none"
    return str(value)
