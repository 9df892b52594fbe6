"""The position at which a written record stops."""

import os
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import groupby

from simulator.bots.view import View
from simulator.cards.names import SEAT, either
from simulator.cards.notation import excerpt
from simulator.errors import InputError
from simulator.files.text import FilePath, reading_as
from simulator.games import game_named
from simulator.language import Message
from simulator.positions.refereed import view_after
from simulator.records.formats import text_record
from simulator.records.formats.deal_builder import deal_numbers
from simulator.records.reader import read_records
from simulator.referee.match import MatchFollower, deal_referee
from simulator.referee.standing import Standing
from simulator.referee.tricks import TrickReferee
from simulator.referee.written import Breach, Fault, Row, WrittenDeal
from simulator.rules.settings import options_of
from simulator.schema.options import RulesLike


def position(
    record: FilePath, *, game: str | None = None, rules: RulesLike = None, encoding: str | None = None
) -> View:
    """What the seat to move knows where `record` stops. It is a path, or the text of a record.

    Only that seat's hand need be given. Of several deals, the last is meant. `game`, `rules` and `encoding`
    are as in `import_records`.

    >>> view = simulator.position('''[game paoyao]
    ... South holds 444 555 66 77 88 99 TT JJ QQ KK AA 222
    ... West 66''')
    >>> view.seat, view.to_beat.kind, view.cards_left
    (0, 'pair', (27, 27, 27, 25))
    """
    referee, standing = last_deal(record, game=game, rules=rules, encoding=encoding)
    with _blaming(record, referee.record):
        seat = _mover(referee)
        view = view_after(referee, seat, standing)
    if view is None:
        raise InputError(
            Message("{seat} is not the next to move; write the moves that come first", seat=SEAT[seat])
        )
    return view


def last_deal(
    record: FilePath, *, game: str | None = None, rules: RulesLike = None, encoding: str | None = None
) -> tuple[TrickReferee, Standing]:
    """The referee of the record's last deal, once it has run, and how the earlier deals leave its match."""
    with reading_as(encoding):
        deals = _last_match(_read(record, game))
        known = game_named(deals[-1].game)
        options = known.rules.of(deals[-1].options | options_of(known, rules))
    follower = MatchFollower(known, options)
    rows: list[Row] = []
    for deal, deal_no in zip(deals, deal_numbers(deals), strict=True):
        if deal.unreadable:
            raise _refusal(record, replace(deal.unreadable, deal=deal.label))
        deal.may_be_partial = True
        deal.is_position = True
        states_number = deal.facts.pop("deal_no", None) is not None
        with _blaming(record, deal):
            if deal.match:
                referee = follower.take(deal, deal_no)
            else:
                referee = deal_referee(deal, options)
                referee.run()
        rows.append(referee.deal or {})
    earlier = [row for row in rows[:-1] if row]
    if deal.match is None:
        return referee, Standing("lone", referee.opening(), deal_no if states_number else None)
    return referee, Standing("match", referee.opening(), deal_no, earlier)


def _is_text(record: object) -> bool:
    """Whether a user gave a record itself, and not its path."""
    if not isinstance(record, str):
        return False
    return "\n" in record or (not os.path.isfile(record) and text_record.is_tag(record))


def _read(record: FilePath, game: str | None) -> Iterator[WrittenDeal]:
    """The deals of a record, given as a path or as text. A fault in reading is an error."""
    if not isinstance(record, str | os.PathLike):
        raise InputError(
            Message("give the path of a record, or its text, not {given}", given=excerpt(record))
        )
    known = None if game is None else game_named(game)
    if _is_text(record):
        found = text_record.read(enumerate(str(record).splitlines(), start=1), known)
    else:
        found = read_records(record, known)
    for deal in found:
        if isinstance(deal, Fault):
            raise _refusal(record, deal)
        yield deal


def _last_match(deals: Iterable[WrittenDeal]) -> list[WrittenDeal]:
    """The deals of the last match, or else the last deal alone."""
    last: list[WrittenDeal] = []
    for match, group in groupby(deals, lambda deal: deal.match):
        last = list(deque(group, maxlen=None if match else 1))
    if not last:
        raise InputError(Message("the record holds no deal"))
    return last


def _mover(referee: TrickReferee) -> int:
    """The seat to move. Where the record does not say who leads, it is the one whose hand the record gives."""
    if referee.over or (referee.deal and not referee.unfinished):
        raise InputError(Message("the deal is over; end the record just before the move in question"))
    movers = referee.movers()
    known = [seat for seat in movers if seat in referee.sure_seats()]
    if not known:
        names = either(SEAT[seat] for seat in movers)
        raise InputError(Message("{seat} is to move, and the record does not give that hand", seat=names))
    if len(known) > 1 and not referee.turns:
        raise InputError(Message("say who leads, as in [leader South]"))
    return known[0]


@contextmanager
def _blaming(record: FilePath, deal: WrittenDeal) -> Iterator[None]:
    """Turn a breach of the rules into an error that names the file, the deal and the line."""
    try:
        yield
    except Breach as breach:
        line = breach.line or deal.line
        fault = Fault(breach.reason, breach.clause, line=line, deal=deal.label, turn=breach.turn)
        raise _refusal(record, fault) from None


def _refusal(record: FilePath, fault: Fault) -> InputError:
    return InputError(replace(fault, file=None if _is_text(record) else str(record)).message())
