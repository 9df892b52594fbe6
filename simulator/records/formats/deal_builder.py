"""Building deals from the statements of a text record or a sheet, which say the same things."""

import re
from collections import OrderedDict
from collections.abc import Hashable, Iterable, Iterator
from contextlib import contextmanager
from copy import copy
from functools import lru_cache
from typing import Any

from simulator.cards import SEATS
from simulator.cards.names import SEAT, TEAM
from simulator.cards.notation import SEAT_NAMES, SEAT_WORDS, excerpt, plain_text
from simulator.errors import InputError, cause_of
from simulator.games import Game, game_named
from simulator.language import Message
from simulator.records.formats.digits import check_not_places
from simulator.records.formats.facts import ORDER_FACTS, SEAT_FACTS, TEAM_FACTS, fact_names, read_fact
from simulator.records.formats.items import HAND, Cells, TypedDeal
from simulator.records.formats.limits import LONGEST_DEAL
from simulator.records.formats.notes import at_line, unknown_word
from simulator.records.formats.remarks import OCCASIONS, OWN, PENALTY, REMARKS, remark_name, remark_text
from simulator.records.formats.seats import has_numbered_players
from simulator.records.formats.values import as_integer, name_key, plain_number, read_name
from simulator.referee.written import Fault, Match, WrittenDeal
from simulator.schema.options import plain_name

RECORD_FORMAT = 1

EXPORT_COMMENT = "# Written by paipu export"
"""How the comment at the top of an exported text record begins."""

GOES_ON = "goes_on"
"""A match's `ended_by`, where its log says that nobody has passed A yet."""

RESULTS = ("finish_order", "winner", "quitter")
"""A deal without turns needs one of these."""

_GAIN_OF_A_PENALTY = 3
_MATCHES_REMEMBERED = 1000
_LONGEST_UNPARSED = 2500
"""A longer line is parsed at once, so that a batch stays small whatever a file holds."""
_NUMBERED_BY_FACT = dict.fromkeys((*ORDER_FACTS, *SEAT_FACTS), "seat") | dict.fromkeys(TEAM_FACTS, "team")

# A long file states the same few things again and again.
_read_fact_cached = lru_cache(maxsize=1 << 12)(read_fact)


class FileError(InputError):
    """A fault in what a file says of all its deals, so that none can be read."""


def deal_numbers(deals: Iterable[WrittenDeal]) -> list[int]:
    """The `deal_no` of each deal of a match, unless it states its own. Labels 1, 2, 4 give 0, 1, 3."""
    numbers: list[int] = []
    deal_no = -1
    last_label = None
    for deal in deals:
        label = as_integer(deal.label)
        step = 1 if label is None or last_label is None else max(label - last_label, 1)
        deal_no = deal.facts.get("deal_no", deal_no + step)
        numbers.append(deal_no)
        last_label = label
    return numbers


class DealBuilder:
    """Takes a file's statements in order. The game, rules, match, players and occasion hold until changed."""

    def __init__(self, game: Game | None) -> None:
        self.open_deal: TypedDeal | None = None
        self._given_game = game
        self._finished: list[TypedDeal | Fault] = []
        self._line = 0
        self._has_begun = False
        self._start_afresh()

    def _start_afresh(self) -> None:
        self.game = self._given_game
        self.players: list[str | None] = [None] * SEATS
        self.is_export = False
        """Whether paipu wrote the file. Its digits are then seats and teams, and its matches beyond doubt."""
        self._options: dict[str, object] = {}
        self._occasion: dict[str, str] = {}
        self._remarks: dict[str, str] = {}
        """Those of the open deal alone."""
        self._follows_penalty = False
        self._match: Match | None = None
        self._match_players: list[str | None] = [None] * SEATS
        self._match_has_deals = False
        self._match_came_before = False
        self._earlier_matches: OrderedDict[Hashable, None] = OrderedDict()
        self._last_number: int | None = None

    @contextmanager
    def at(self, line: int) -> Iterator[None]:
        """Read a line. What cannot be read inside this block spoils only the deal that it belongs to."""
        self._line = line
        try:
            yield
        except InputError as error:
            if isinstance(error, FileError) or not self._has_begun:
                raise FileError(at_line(cause_of(error), line)) from None
            if self.open_deal is None:
                self._finished.append(Fault(cause_of(error), line=line))
            else:
                self.open_deal.spoil(cause_of(error), line)

    def take_finished(self) -> list[TypedDeal | Fault]:
        """The deals that have been closed since the last call, and the faults between them."""
        finished, self._finished = self._finished, []
        return finished

    # Matches and deals.

    def start_match(self, label: str, occasion: Hashable = None) -> None:
        """Start a match, or independent deals if `label` is none. A label may recur on another `occasion`."""
        self.close_deal()
        self._match = None if plain_name(label) == "none" else Match(read_name(label))
        self._match_players = [None] * SEATS
        self._match_has_deals = False
        self._follows_penalty = False
        self._match_came_before = (label, occasion) in self._earlier_matches
        if label and self._match:
            self._earlier_matches[label, occasion] = None
            if len(self._earlier_matches) > _MATCHES_REMEMBERED:
                self._earlier_matches.popitem(last=False)

    def start_deal(self, label: str = "") -> TypedDeal:
        self.close_deal()
        if self.game is None:
            raise FileError(Message("the game is not named before the first deal; state it, or give --game"))
        self._has_begun = True
        self.open_deal = TypedDeal(self.game, match=self._match, line=self._line, may_be_partial=True)
        self.open_deal.label = read_name(label)
        if self._match_came_before:
            raise InputError(Message("this match has come before; keep the deals of a match together"))
        if self._match:
            self._check_deal_number(self._match, as_integer(label))
        return self.open_deal

    def current_deal(self) -> TypedDeal:
        """The open deal. One is started if there is none."""
        return self.open_deal or self.start_deal()

    def close_deal(self) -> None:
        deal = self.open_deal
        if deal is None:
            return
        deal.options = dict(self._options)
        deal.players = list(self.players)
        deal.remarks = self._occasion | self._remarks | deal.remarks
        self._remarks = {}
        if self.game and self.game.has_tribute:
            self._settle_penalty(deal)
        if deal.match and not self.is_export and deal.players != self._match_players:
            self._check_teams_stay(deal)
        self._finished.append(deal)
        self.open_deal = None

    @property
    def has_result(self) -> bool:
        """Whether the open deal has stated how it ended."""
        return self.open_deal is not None and not self.open_deal.facts.keys().isdisjoint(RESULTS)

    def _settle_penalty(self, deal: TypedDeal) -> None:
        """A penalty is scored as a double win, and no tribute follows it."""
        if self._follows_penalty:
            deal.facts.setdefault("tribute", "none")
        is_awarded = deal.remarks.get(PENALTY) == "yes"
        self._follows_penalty = is_awarded and deal.match is not None
        if is_awarded and deal.facts.setdefault("gain", _GAIN_OF_A_PENALTY) != _GAIN_OF_A_PENALTY:
            deal.spoil(Message("a penalty is scored as a double win, with a gain of 3"), deal.line)

    def _check_deal_number(self, match: Match, number: int | None) -> None:
        """The numbers of a match's deals must rise. A first deal above 1 suggests that some are missing."""
        last = self._last_number
        is_first = not self._match_has_deals
        self._match_has_deals = True
        if not is_first and number is not None and last is not None and number <= last:
            raise InputError(
                Message(
                    "deal {number} comes after deal {last}; is it there twice, or a match unnamed?",
                    number=number,
                    last=last,
                )
            )
        self._last_number = number
        if is_first and number is not None and not self.is_export:
            # Some sheets number their deals on from match to match.
            match.starts_late = number > 1 and number - 1 != last

    def _check_teams_stay(self, deal: TypedDeal) -> None:
        """Spoil a deal in which a team has lost both its players, as it would inherit others' standing."""
        for team in (0, 1):
            before, now = self._match_players[team::2], deal.players[team::2]
            if all(before) and all(now) and {*map(name_key, before)}.isdisjoint(map(name_key, now)):
                reason = Message(
                    "{team} has other players than earlier in this match, so this may be another table's match"
                    " or a change of players; give each match a number of its own, and keep a team in its seats",
                    team=TEAM[team],
                )
                deal.spoil(reason, deal.line)
                return
        self._match_players = deal.players

    # Statements.

    def take_tag(self, name: str, value: str) -> None:
        """Take a tag of a text record, or a cell under a heading of that name."""
        if name in ("paipu", "game", "rules"):
            self._take_file_tag(name, value)
        elif name == "match":
            self.start_match(value)
        elif name == "deal":
            self.start_deal(value)
        elif name == "ended_by":
            self._set_ending(plain_name(value))
        elif (seat := SEAT_WORDS.get(name)) is not None:
            self.name_player(seat, value, follows_result=self.has_result and self._deal_is_under_way())
        elif name in OCCASIONS and not self.is_export:
            self._occasion[name] = remark_text(value)
            self._occasion = {name: value for name, value in self._occasion.items() if value}
        elif name in REMARKS:
            self._add_remark(name, value)
        elif name == OWN:
            self._take_own_tag(value)
        else:
            self._check_is_fact(name)
            self.set_fact(name, self.read_fact(name, value))

    def remark(self, name: str, typed: str) -> bool:
        """Add a remark to the open deal. Says whether it is kept, which it is not after another of that name."""
        value = typed and remark_text(typed)
        return not value or self._remarks.setdefault(name, value) == value

    def _add_remark(self, name: str, typed: str) -> None:
        """Add a remark of a text record, which may have several of one name."""
        if not self.remark(name, typed):
            self._remarks[name] += f"; {remark_text(typed)}"

    def _take_own_tag(self, typed: str) -> None:
        name, equals, value = typed.partition("=")
        if not equals or not name.strip():
            raise InputError(Message("a remark of your own is written [tag name=value]"))
        self._add_remark(remark_name(name), value)

    def watch_seat_number(self, typed: str) -> None:
        """Take the cell that gives a hand's seat, to tell whether the file counts seats from 1."""
        if typed.isdigit():
            self._watch_digits(self.current_deal(), "leader", typed)

    def read_fact(self, name: str, typed: str) -> Any:
        """The value that `typed` gives for a fact of the open deal."""
        deal = self.current_deal()
        players = tuple(self.players)
        if name in _NUMBERED_BY_FACT and not any(map(str.isalpha, typed)):
            if self.is_export:
                players = ()
            else:
                self._watch_digits(deal, name, typed)
        return copy(_read_fact_cached(deal.game, name, typed, players))

    def set_fact(self, name: str, value: Any) -> None:
        if self.current_deal().facts.setdefault(name, value) != value:
            raise InputError(Message("{name} is given twice; is the start of a deal missing?", name=name))

    def name_player(self, seat: int, typed: str, *, follows_result: bool = False) -> None:
        """Seat a player, from the open deal on. It is too late for that once the deal has moves or a result."""
        before = self.players[seat]
        if typed == before:
            return
        is_late = before is not None and (follows_result or self._deal_has_moves())
        self.players[seat] = None  # A name that is refused must not leave the last player in the seat.
        self.players[seat] = read_name(typed)
        if is_late and before != self.players[seat]:
            raise InputError(
                Message("{seat} is renamed within a deal; name players just after its tag", seat=SEAT[seat])
            )

    def add_items(self, line: int, typed: str | Cells, turn: int | None = None) -> None:
        """Add hands or moves to the deal, as they were typed."""
        if self.open_deal is None:
            with self.at(line):
                self.start_deal()
        deal = self.open_deal
        assert deal is not None
        deal.unparsed.append((line, typed, turn))
        if len(deal.unparsed) > LONGEST_DEAL or len(typed) > _LONGEST_UNPARSED:
            self._parse(deal)

    def _parse(self, deal: TypedDeal) -> None:
        deal.players = list(self.players)
        deal.parse()

    def _deal_is_under_way(self) -> bool:
        """Whether an earlier line has said something of the open deal."""
        deal = self.open_deal
        return deal is not None and deal.line != self._line and bool(deal.facts or deal.has_cards)

    def _deal_has_moves(self) -> bool:
        deal = self.open_deal
        if deal is None:
            return False
        # Only parsing tells a line of hands from one of moves.
        if any(isinstance(typed, str) or typed[1] != HAND for _, typed, _ in deal.unparsed):
            self._parse(deal)
        return bool(deal.moves)

    def _check_is_fact(self, name: str) -> None:
        names = fact_names(self.game) if self.game else []
        if name not in names:
            seats = [seat.lower() for seat in SEAT_NAMES]
            tags = ["game", "rules", "match", "deal", *seats, *names, *REMARKS, OWN]
            raise unknown_word(Message("unknown tag {name}", name=excerpt(name)), name[:40], tags)

    def _watch_digits(self, deal: TypedDeal, name: str, typed: str) -> None:
        """Refuse digits that may be places, and keep the rest, to tell how the file numbers seats and teams."""
        if name == "finish_order":
            check_not_places(typed, places_are_likely=False)
        digits = "".join(
            re.findall("[0-9]", plain_text(typed) if name in ORDER_FACTS else plain_number(typed))
        )
        if digits and not has_numbered_players(self.players):
            what = _NUMBERED_BY_FACT[name]
            deal.digits[what] = deal.digits.get(what, "") + digits

    def _set_ending(self, word: str) -> None:
        if self._match is None or word not in ("deals", "time"):
            raise InputError(Message("ended_by belongs to a match, and is deals or time"))
        self._match.ended_by = word

    # What holds for the whole file.

    def _take_file_tag(self, name: str, value: str) -> None:
        try:
            if name == "paipu":
                self._start_record(value)
            elif name == "game":
                self._set_game(game_named(plain_text(value)[:40]))
            else:
                self._set_rules(value)
        except InputError as error:
            raise FileError(cause_of(error)) from None

    def _start_record(self, version: str) -> None:
        if as_integer(version) != RECORD_FORMAT:
            raise InputError(
                Message(
                    "the record has format {value}; this paipu reads {known}",
                    value=excerpt(version),
                    known=RECORD_FORMAT,
                )
            )
        self.close_deal()
        self._start_afresh()

    def _set_game(self, game: Game) -> None:
        if self.game not in (None, game):
            raise InputError(
                Message(
                    "this is {name}, where {other} was named; import them apart",
                    name=game.name,
                    other=self.game.name,
                )
            )
        self.game = game

    def _set_rules(self, typed: str) -> None:
        """Take presets and `OPTION=VALUE`s, on top of those already stated."""
        if self.game is None:
            raise InputError(Message("name the game before its rules"))
        rules = self.game.rules
        before = rules.of(self._options).as_dict()
        settings = re.sub(r" ?= ?", "=", " ".join(plain_text(typed).split()))
        for setting in re.findall(r"[^\s,;、]+", settings):
            name, equals, value = setting.partition("=")
            if equals:
                self._options[plain_name(name)] = value.strip("\"'")
            elif plain_name(name) in rules.presets:
                self._options |= rules.presets[plain_name(name)]
            else:
                raise InputError(
                    Message("rules are a preset or OPTION=VALUE, not {setting}", setting=excerpt(setting))
                )
        if rules.of(self._options).as_dict() != before and self._deal_is_under_way():
            raise InputError(Message("the rules change within a deal; state them before the first deal"))
