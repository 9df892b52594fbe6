"""Working out each deal's winner and gain from the two teams' running levels.

A deal is the step from one row's levels to the next. Levels stop at A, so a step that ends there may hide its gain.
Such a deal is kept as a bare win: to leave it out would count a team's losses near A, but not its wins.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from simulator.errors import InputError, cause_of
from simulator.language import Message
from simulator.records.formats.deal_builder import deal_numbers
from simulator.records.formats.items import TypedDeal
from simulator.records.formats.notes import Note
from simulator.records.formats.remarks import (
    PASSED_A_TAG,
    PREVIOUS_WINNER,
    RESULT_OF,
    SEATS_TAG,
    TEAM_NAMES,
    UNKNOWN,
)
from simulator.records.formats.standings import (
    GAINS,
    LEVEL_A,
    PASSED_A,
    START,
    Standing,
    carried_on,
    is_one_gain_on,
    level_at,
    may_open_match,
)
from simulator.records.formats.values import as_integer, name_key
from simulator.referee.written import Fault, Match

_NOT_WRITTEN: Standing = ()
"""The levels after a last deal whose row gives only those before it."""
_PLACES_AND_DAYS = ("date", "table", "group")
_NO_LEVELS = Message("the levels before or after this deal are missing, so they do not show its result")


def with_results(records: Iterable[TypedDeal | Fault], note: Note) -> Iterator[TypedDeal | Fault]:
    """Pass on a sheet's records, with the results that any running levels show.

    The bare wins come last, since each takes an id that the next match may want.
    """
    reader = _LevelReader(note)
    for record in records:
        if isinstance(record, TypedDeal) and record.running_levels is not None:
            yield from reader.take(record)
        else:
            yield from reader.finish_match()
            yield record
    yield from reader.finish_match()
    yield from reader.bare_wins


class _LevelReader:
    """Gathers the rows of one match after another, and gives each deal its result."""

    def __init__(self, note: Note) -> None:
        self.bare_wins: list[TypedDeal] = []
        self._note = note
        self._rows: list[TypedDeal] = []
        self._levels: list[Standing | None] = []
        """Those in each row; None where it has none."""
        self._known: list[int | None] = []
        """Each team's level, which an empty cell repeats. A missing row may have changed both."""
        self._are_before = False
        """Whether the sheet gives the levels before each deal, as the latest match that showed it did."""
        self._last_number: int | None = None
        """That of the last row of the match before."""

    def take(self, row: TypedDeal) -> Iterator[TypedDeal]:
        """Take a row. If it starts a match, give the deals of the one before."""
        if self._rows and self._starts_match(row):
            yield from self.finish_match()
        written = row.running_levels or [None, None]
        if not self._rows:
            self._known = list(START)
        if written == [None, None] or (self._rows and deal_numbers([self._rows[-1], row]) != [0, 1]):
            self._known = [None, None]
        self._known = [old if new is None else new for old, new in zip(self._known, written, strict=True)]
        both = tuple(level for level in self._known if level is not None)
        self._rows.append(row)
        self._levels.append(both if len(both) == len(START) else None)

    def finish_match(self) -> Iterator[TypedDeal]:
        rows, self._rows = self._rows, []
        levels, self._levels = self._levels, []
        if not rows:
            return
        match = rows[0].match or Match()
        last_number = as_integer(rows[-1].label)
        rows, levels = self._deals_between(rows, levels)
        self._last_number = last_number
        numbers = deal_numbers(rows)
        last_winner = None
        for at, deal in enumerate(rows):
            deal.match = match
            deal.facts["deal_no"] = numbers[at]
            neighbour = at + 1 if self._are_before else at - 1
            is_at_gap = 0 <= neighbour < len(rows) and abs(numbers[neighbour] - numbers[at]) > 1
            follows_on = at > 0 and numbers[at - 1] == numbers[at] - 1
            before, after = levels[at : at + 2]
            try:
                if before is None or after is None or is_at_gap:
                    raise InputError(_NO_LEVELS)
                _take_step(deal, before, after)
                _state_levels(deal, before, last_winner if follows_on else None)
                if PASSED_A in after:
                    deal.remarks[PASSED_A_TAG] = "yes"
            except InputError as error:
                deal.spoil(cause_of(error), deal.line)
            last_winner = None if deal.unreadable else deal.facts["winner"]
            if deal.unreadable or "gain" in deal.facts:
                yield deal
            else:
                yield from self._keep_as_bare_win(deal)

    def _latest_levels(self) -> Standing:
        return next(filter(None, reversed(self._levels)), START)

    def _starts_match(self, row: TypedDeal) -> bool:
        """Where the sheet does not say, a match starts with other teams, a lower number, or levels afresh."""
        last = self._rows[-1]
        if row.match or last.match:
            return row.match is not last.match
        number, last_number = as_integer(row.label), as_integer(last.label)
        if number is not None and last_number is not None and number <= last_number:
            return True
        if _teams_of(row) != _teams_of(last):
            return True
        before = self._latest_levels()
        afresh, after = _levels_in(row, START), _levels_in(row, before)
        if afresh is None or after is None or not may_open_match(afresh):
            return False
        is_elsewhere = any(row.remarks.get(name) != last.remarks.get(name) for name in _PLACES_AND_DAYS)
        if is_elsewhere or PASSED_A in before or not _results_between(before, after):
            return True
        if _has_dropped(before, after):
            reason = Message(
                "a team may have dropped back from A, or a new match may have begun; number the matches in a"
                " column match (场次)"
            )
            row.spoil(reason, row.line)
        return False

    def _deals_between(
        self, rows: list[TypedDeal], levels: list[Standing | None]
    ) -> tuple[list[TypedDeal], list[Standing | None]]:
        """The rows that are deals, and the levels before each of them and after the last."""
        first, last = rows[0], rows[-1]
        number = as_integer(first.label)
        if levels[0] == START and first.label and not number:
            self._are_before = False
            self._note(Message("the levels at the start of a match are not a deal"), first.line)
            return rows[1:], levels
        self._are_before |= levels[0] == START
        if not self._are_before:
            self._note(Message("each row's levels are taken as those after its deal"))
            opens_match = number in (None, 1) or number == (self._last_number or 0) + 1
            return rows, [START if opens_match else None, *levels]
        self._note(
            Message("each row's levels are taken as those before its deal, since a match starts at 2:2")
        )
        if "winner" in last.facts and levels[-1]:
            return rows, [*levels, _NOT_WRITTEN]
        if as_integer(last.label) is None or PASSED_A in (levels[-1] or ()):
            self._note(Message("the levels at the end of a match are not a deal"), last.line)
            return rows[:-1], levels
        reason = Message(
            "no later levels show how this deal ended; add a row with the final levels and no number"
        )
        last.spoil(reason, last.line)
        return rows, [*levels, None]

    def _keep_as_bare_win(self, deal: TypedDeal) -> Iterator[TypedDeal]:
        """Keep a deal of which only the winner is known. Without names nothing can be kept, so it is given back."""
        if not all(_teams_of(deal)):
            reason = Message("the levels do not show this deal's gain; give it in a column gain (升级)")
            deal.spoil(reason, deal.line)
            yield deal
            return
        self._note(
            Message(
                "the levels do not show this deal's gain, so it is kept only as a win, outside its match;"
                " to keep the match whole, give the gain in a column gain (升级)"
            ),
            deal.line,
        )
        remarks = deal.remarks | {RESULT_OF: UNKNOWN, SEATS_TAG: UNKNOWN}
        if "level_team" in deal.facts:
            remarks[PREVIOUS_WINNER] = str(deal.facts["level_team"])
        facts = {"winner": deal.facts["winner"]}
        self.bare_wins.append(replace(deal, match=None, label=None, facts=facts, remarks=remarks))


def _levels_in(row: TypedDeal, before: Standing) -> Standing | None:
    written = row.running_levels or ()
    return carried_on(before, written) if any(level is not None for level in written) else None


def _teams_of(row: TypedDeal) -> list[set[str]]:
    """The names of each team and of its players."""
    names = ([row.remarks.get(tag), *row.players[team::2]] for team, tag in enumerate(TEAM_NAMES))
    return [{name_key(name) for name in own if name} for own in names]


def _has_dropped(before: Standing, after: Standing) -> bool:
    return any(new < old for old, new in zip(before, after, strict=True))


def _results_between(before: Standing, after: Standing) -> set[tuple[int, int]]:
    """Each winner and gain that leads from some levels to the next."""
    if after == _NOT_WRITTEN:
        return {(team, gain) for team in (0, 1) for gain in GAINS}
    if PASSED_A in before:
        return set()
    results = set()
    for team, other in ((0, 1), (1, 0)):
        # Under `a_failures`, a team drops back from its own A whether it loses, or wins by too little.
        other_stays = after[other] == before[other]
        other_drops = after[other] < before[other] == LEVEL_A
        for gain in GAINS:
            rises = after[team] == min(before[team] + gain, LEVEL_A)
            passes = before[team] == LEVEL_A and after[team] == PASSED_A and gain > min(GAINS)
            drops = after[team] < before[team] == LEVEL_A and gain < max(GAINS)
            if (other_stays and (rises or passes or drops)) or (other_drops and rises):
                results.add((team, gain))
    return results


def _take_step(deal: TypedDeal, before: Standing, after: Standing) -> None:
    """Give a deal its winner, and its gain if only one fits. What its row states must fit too."""
    results = _results_between(before, after)
    step = {"before": _shown(before), "after": _shown(after)}
    if not results:
        raise InputError(Message("no one deal takes the levels from {before} to {after}", **step))
    stated = deal.facts
    results = {
        (team, gain)
        for team, gain in results
        if stated.get("winner", team) == team and stated.get("gain", gain) == gain
    }
    if not results:
        raise InputError(
            Message("the row's result does not take the levels from {before} to {after}", **step)
        )
    if len({team for team, _ in results}) > 1:
        raise InputError(
            Message("either team may have won between {before} and {after}; add the winner (胜方)", **step)
        )
    stated["winner"], gain = min(results)
    if len(results) == 1:
        stated["gain"] = gain


def _state_levels(deal: TypedDeal, before: Standing, last_winner: int | None) -> None:
    """State the levels at which a deal began, which the referee needs after a gap and otherwise checks."""
    for team, height in enumerate(before):
        deal.facts.setdefault(f"level_before_{team}", level_at(height))
    if last_winner is not None:
        deal.facts.setdefault("level_team", last_winner)
        deal.facts.setdefault("level", level_at(before[last_winner]))
    elif deal.facts["deal_no"] == 0 and is_one_gain_on(START, before):
        deal.facts.setdefault("level", level_at(max(before)))  # A team was late.


def _shown(levels: Standing) -> str:
    return ":".join("A+" if height == PASSED_A else level_at(height).replace("T", "10") for height in levels)
