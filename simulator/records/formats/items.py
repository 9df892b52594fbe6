"""The items of a deal: its hands and moves. Readers collect them as typed, so that workers can parse them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache

from simulator.cards import RANKS
from simulator.cards.names import SEAT
from simulator.cards.notation import (
    KIND_WORDS,
    PASSES,
    SEAT_WORDS,
    excerpt,
    names_red_joker,
    parse_seat,
    plain_text,
    read_cards,
    read_play,
    with_black_joker_as_small,
)
from simulator.errors import InputError, cause_of
from simulator.language import Message
from simulator.records.formats.limits import LONGEST_DEAL
from simulator.records.formats.seats import Players, read_mover
from simulator.records.formats.values import plain_number
from simulator.referee.written import TRANSFERS, TURN, Fault, Move, WrittenDeal
from simulator.schema.options import plain_name

HAND = "hand"
VERBS = {
    HAND: ("holds", "手牌"),
    "tribute": ("pays", "进贡", "進貢"),
    "return": ("returns", "还牌", "还贡", "還牌"),
}
"""The verbs of each action that names cards but is no turn. paipu writes the first."""

Cells = tuple[int | None, str, str, str]
"""An item as a row of a sheet gives it: the seat, kind, cards and rank."""

_ACTION_OF_WORD = {
    **dict.fromkeys(PASSES, TURN),
    **dict.fromkeys(("snow", "snows", "雪"), "snow"),
    **dict.fromkeys(("decline", "declines", "不雪"), "decline"),
    **dict.fromkeys(("quit", "quits", "逃跑"), "quit"),
}
"""The words that are a move by themselves."""
_ACTION_OF_VERB = {verb: action for action, verbs in VERBS.items() for verb in verbs}
_FULL_STOPS = ".。!,;"
_SEAT = r"south|east|north|west|[南东東北西]家?|[本自上下对對]家"
_TRICK_NUMBER = re.compile(r"[0-9]+[.。)](?![0-9])")
_MOVER = re.compile(rf"(?:(?P<seat>{_SEAT})\s*+:?|(?P<short>\w++)\s*+:)\s*+", re.IGNORECASE)
_VERB_AND_REST = re.compile(rf"({'|'.join(_ACTION_OF_VERB)})\s*+:?\s*+(.*)", re.IGNORECASE)
_RECEIVER = re.compile(rf"(?:to|给)?\s*+({_SEAT})|(?:to|给)\s*+(\w)", re.IGNORECASE)
_PLAYING = "出了?|打了?|跟了?|压了?|管上|plays|leads"
_PLAYS = re.compile(rf"(?:{_PLAYING})\s*+:?\s*+(?=\S)", re.IGNORECASE)
_ACTS = "|".join([_PLAYING, *_ACTION_OF_WORD, *_ACTION_OF_VERB])
"""The words that follow a player, and never a card."""
_JOKER_NAMES = ("小王", "大王")
_PASS = "|".join(PASSES)
_PAUSE = r"[,;。!]"
_KIND_AND_RANK = re.compile(r"(.*?)(?:\s*(?<![a-z_])(10|[0-9a-z]|[br]{2,4}))?", re.IGNORECASE)


@dataclass
class TypedDeal(WrittenDeal):
    """A deal as a reader found it, whose items may still be text."""

    unparsed: list[tuple[int, str | Cells, int | None]] = field(default_factory=list)
    """What follows `moves`: the number of a line, its items or its cells, and the turn that it says it is."""
    remarks: dict[str, str] = field(default_factory=dict)
    """What else the file says of the deal, such as its date, by tag or heading."""
    digits: dict[str, str] = field(default_factory=dict)
    """The digits by which its facts name a "seat" or a "team"."""
    has_red_joker: bool = False
    """Whether it writes `RJ`, which shows that its `BJ` is the black joker."""
    running_levels: list[int | None] | None = None
    """In a sheet of running levels, the two in its row, as `standings.height_of` gives them."""
    is_in_sheet_of_hands: bool = False
    """Whether it comes from somebody's own table of hands, whose rows may stand in any order."""
    is_repeat: bool = False
    """Whether it has only a result, which an earlier file is known to have given."""

    @property
    def has_cards(self) -> bool:
        return bool(self.unparsed or self.hands or self.moves)

    def spoil(self, reason: str, line: int | None) -> None:
        """Mark the deal as unreadable. The first reason is the one that is reported."""
        if self.unreadable is None:
            self.unreadable = Fault(reason, line=line)

    def parse(self) -> None:
        """Turn what is unparsed into hands and moves. The first item that cannot be read spoils the deal."""
        unparsed, self.unparsed = self.unparsed, []
        level = self.facts.get("level")
        wild = level and self.game.combinations.wild_card(level, self.game.rules())
        all_cards = " ".join(typed if isinstance(typed, str) else typed[2] for _, typed, _ in unparsed)
        self.has_red_joker |= names_red_joker(all_cards)
        for line, typed, turn in unparsed:
            if self.unreadable and (self.unreadable.line or 0) <= line:
                return
            if self.has_red_joker:
                typed = _with_plain_jokers(typed)
            try:
                for item in split_items(typed, self.players) if isinstance(typed, str) else [typed]:
                    self._add(replace(read_item(item, self.players, wild), line=line, turn=turn))
            except InputError as error:
                self.unreadable = Fault(cause_of(error), line=line)

    def _add(self, move: Move) -> None:
        if move.action != HAND:
            self.moves.append(move)
            check_length(self)
            return
        assert move.seat is not None
        if move.seat in self.hands:
            raise InputError(
                Message("{seat}'s hand is given twice; is the start of a deal missing?", seat=SEAT[move.seat])
            )
        self.hands[move.seat] = move.cards


def check_length(deal: WrittenDeal) -> None:
    if len(deal.moves) > LONGEST_DEAL:
        raise InputError(Message("the deal has more moves than the limit of {limit:,}", limit=LONGEST_DEAL))


def items_of(line: str) -> str:
    """A line of a text record without its trick's number and its comment. Empty if it has no items."""
    items = plain_text(line).partition("#")[0]
    if number := _TRICK_NUMBER.match(items):
        items = items[number.end() :]
    return items.replace("|", "/") if items.strip(" \t/|") else ""


def split_items(items: str, players: Players = ()) -> Iterator[str]:
    """The items of a line. In a chat they stand after commas or spaces, each with its seat or player."""
    is_plain = items.isascii() and "," not in items and ";" not in items
    parts = items.split("/") if is_plain else _between_items(tuple(players), _has_verb(items)).split(items)
    return filter(None, map(str.strip, parts))


def _has_verb(items: str) -> bool:
    return any(verb in items.lower() for verb in _ACTION_OF_VERB)


@lru_cache(maxsize=100)
def _between_items(players: tuple[str | None, ...], has_verb: bool) -> re.Pattern[str]:
    """What divides items. A payment names a second seat, so beside a verb a space does not."""
    mover = "|".join([_SEAT, *_spoken_names(players).values()])
    space = "" if has_verb else rf"|(?<=[^\s:,])\s+(?=(?:{mover})(?![a-z]).)"
    after_pass = "|".join(rf"(?<={word}){_PAUSE}" for word in PASSES)
    return re.compile(
        rf"/|{_PAUSE}\s*(?=(?:{mover})(?![a-z]).|\w+\s*:|{_PASS})|{after_pass}{space}", re.IGNORECASE
    )


@lru_cache(maxsize=100)
def _spoken_names(players: tuple[str | None, ...]) -> dict[str, str]:
    """The names that may open a turn without a colon, the longest first, each with the pattern where it does.

    A name that may be the start of a move does so only before a word such as 出 or 不要. One of a joker also
    does before other cards, since a joker is never played without a second.
    """
    names = sorted(map(plain_text, filter(None, players)), key=len, reverse=True)
    others = "|".join([_SEAT, *map(re.escape, names), "[大小]?[王鬼]"])
    patterns = {}
    for name in names:
        if _is_only_a_name(name):
            patterns[name] = re.escape(name)
        elif name in _JOKER_NAMES:
            patterns[name] = rf"(?<![大小]王 ){name}(?=\s*+(?!{others})\w)|{name}(?=\s*(?:{_ACTS}))"
        elif name.lower() not in SEAT_WORDS:
            patterns[name] = rf"{re.escape(name)}(?=\s*(?:{_ACTS}))"
    return patterns


def _is_only_a_name(name: str) -> bool:
    """Whether a name cannot be the start of a move, as 小王, 对, AK and Pass can."""
    try:
        read_cards(name)
    except InputError:
        return len(name) > (2 if name.isascii() else 1) and name.lower() not in _ACTION_OF_WORD
    return False


def _name_that_opens(item: str, players: Players) -> str | None:
    """The name of the player with whom an item opens, if it does."""
    names = _spoken_names(tuple(players))
    for name, pattern in names.items():
        if re.match(rf"(?:{pattern})(?![a-z])", item, re.IGNORECASE):
            return name
    if item[:2] in _JOKER_NAMES and item[:2] in names and item[2:].lstrip().startswith(_JOKER_NAMES):
        raise InputError(
            Message(
                "{name} may be the player or the card; start the turn with its seat, or with {name}出",
                name=item[:2],
            )
        )
    return None


def read_item(item: str | Cells, players: Players = (), wild: str | None = None) -> Move:
    """A move, or a hand as a move whose action is `HAND`. `wild` is the card that 红配 means."""
    if isinstance(item, str):
        return _read_text_item(" ".join(item.split()), players, wild)
    return _read_cells(*item, wild)


def _with_plain_jokers(typed: str | Cells) -> str | Cells:
    if isinstance(typed, str):
        return with_black_joker_as_small(typed)
    seat, kind, cards, rank = typed
    return seat, kind, with_black_joker_as_small(cards), rank


def _read_text_item(item: str, players: Players, wild: str | None) -> Move:
    """Read `South holds …`, `South pays HR to East`, `South S3 C3 = pair 3` or `pass`."""
    seat = None
    if name := _name_that_opens(item, players):
        seat = read_mover(name, players)
        item = item[len(name) :].lstrip(" :")
    elif mover := _MOVER.match(item):
        seat = read_mover(mover["seat"] or mover["short"], players)
        item = item[mover.end() :]
    if statement := _VERB_AND_REST.fullmatch(item):
        verb, rest = statement.groups()
        action = _ACTION_OF_VERB[verb.lower()]
        if seat is None:
            raise InputError(Message("say who {verb} these cards, as in: South {verb} S3", verb=verb))
        if action == HAND or not (receiver := _RECEIVER.search(rest)):
            return Move(action, seat, read_cards(rest, wild))
        cards = read_cards(_RECEIVER.sub(" ", rest, count=1), wild)
        return Move(action, seat, cards, to=parse_seat(receiver[1] or receiver[2]))
    if plays := _PLAYS.match(item):
        item = item[plays.end() :]
    typed, _, declared = item.partition("=")
    if not declared:
        return _read_move(seat, typed, "", "", wild)
    reading = _KIND_AND_RANK.fullmatch(declared.strip()[:60])
    assert reading
    return _read_move(seat, typed, reading[1], reading[2] or "", wild)


def _read_cells(seat: int | None, kind: str, cards: str, rank: str, wild: str | None) -> Move:
    cards = cards.strip()
    kind = kind.rstrip(_FULL_STOPS)
    if kind in (HAND, *TRANSFERS):
        if seat is None:
            raise InputError(Message("a {kind} needs its seat", kind=kind))
        return Move(kind, seat, read_cards(cards, wild))
    typed = kind if kind in _ACTION_OF_WORD and not cards else cards
    if kind and kind not in _ACTION_OF_WORD and plain_name(typed) in _ACTION_OF_WORD:
        raise InputError(
            Message("the kind is {kind}, but the cards say {cards}", kind=excerpt(kind), cards=excerpt(cards))
        )
    return _read_move(seat, typed, kind, rank if len(rank) < 2 else plain_number(rank), wild)


def _read_move(seat: int | None, typed: str, kind: str, rank: str, wild: str | None) -> Move:
    """A turn or a choice, from its cards or its word, and the kind and rank declared for it."""
    if action := _ACTION_OF_WORD.get(plain_name(typed).rstrip(_FULL_STOPS)):
        return Move(action, seat)
    cards, kinds = read_play(typed.rstrip("。!"), wild)
    if not cards:
        raise InputError(Message("a turn needs its cards, or the word pass"))
    declared_rank = rank and plain_text(rank).upper().replace("10", "T")
    if declared_rank.strip(RANKS):
        raise InputError(
            Message("unknown rank {rank}; choose from 2 to 10 (or T), J, Q, K, A, B, R", rank=excerpt(rank))
        )
    if declared_kind := kind and plain_name(kind).replace(" ", "_")[:40]:
        kinds = KIND_WORDS.get(declared_kind, (declared_kind,))
    return Move(TURN, seat, cards, kinds, declared_rank or None)
