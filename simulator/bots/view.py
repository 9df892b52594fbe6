"""What a seat may know, as cards: the view that Python bots are given."""

import random
from collections import Counter
from collections.abc import Iterable
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np

from simulator.cards import CARD_AT_BIT, DECK, PASS, RANKS, SEATS, Play, from_masks, to_masks
from simulator.cards.notation import PASSES, is_bare, parse_cards, plain_text, read_cards
from simulator.errors import InputError
from simulator.games import Game
from simulator.kernels import moves as words
from simulator.kernels.layouts import SCRATCH, STAGES
from simulator.kernels.records import ViewRecord, copied, new_record
from simulator.language import Message
from simulator.referee.standing import Standing
from simulator.schema.options import Rules

EngineMove = tuple[int, int, int]
"""A move's word, and the masks of its cards."""
MovesLike = Iterable[Play | str] | Play | str

_OUTSIDE_TRICKS = {
    words.TRIBUTE: "tribute",
    words.RETURN: "return",
    words.SNOW: "snow",
    words.DECLINE: "decline",
}


class Turn(NamedTuple):
    """One play or pass."""

    seat: int
    play: Play
    trick: int


class Tribute(NamedTuple):
    """One exchange of tribute. The cards are None until they are chosen."""

    payer: int
    receiver: int
    paid: str | None
    returned: str | None


class View:
    """One seat's hand and all that is public, at the moment of a choice. docs/bots.md lists the attributes.

    Bots are given one, and so is whoever asks a `State` for its `view`.

    >>> view = simulator.State("guandan", level="5", leader=2).view
    >>> view.seat, view.wild, len(view.hand), view.to_beat
    (2, 'H5', 27, None)
    """

    def __init__(
        self, game: Game, rules: Rules, record: ViewRecord, standing: Standing | None = None
    ) -> None:
        self._game = game
        self._rules = rules
        self._record = copied(record)
        self._standing = standing
        self.game: str = game.name
        self.seat = int(record["seat"])
        self.stage: str = STAGES[record["stage"]]
        self.turn = int(record["turn"])

    @property
    def rules(self) -> dict[str, Any]:
        return self._rules.as_dict()

    @cached_property
    def hand(self) -> tuple[str, ...]:
        return self._hand

    @cached_property
    def moves(self) -> list[Play]:
        """The legal moves, the pass first. Those that differ only in suits are listed once."""
        return list(self._choices)

    @cached_property
    def to_beat(self) -> Play | None:
        if self.holder is None:
            return None
        return next(turn.play for turn in reversed(self.history) if turn.play != PASS)

    @property
    def holder(self) -> int | None:
        """The seat that made the play to beat."""
        return int(self._record["holder"]) if self._record["to_beat"] else None

    @property
    def partner(self) -> int:
        return (self.seat + 2) % SEATS

    @property
    def cards_left(self) -> tuple[int, ...]:
        return tuple(self._record["left"].tolist())

    @property
    def finish_order(self) -> tuple[int, ...]:
        return tuple(self._record["order"][: self._record["n_out"]].tolist())

    @cached_property
    def history(self) -> list[Turn]:
        turns = self._record["history"][: self.turn].tolist()
        return [Turn(seat, as_play(self._game, *choice), trick) for seat, trick, *choice, _ in turns]

    @cached_property
    def unseen(self) -> tuple[str, ...]:
        """The cards that the other three hold between them."""
        seen = Counter([*self.hand, *(card for turn in self.history for card in turn.play.cards)])
        return tuple(card for card in DECK for _ in range(2 - seen[card]))

    @cached_property
    def rng(self) -> random.Random:
        """Random numbers that are fixed by the seed, the deal and the turn."""
        return random.Random(int(self._record["luck"]))

    @property
    def level(self) -> str | None:
        return RANKS[self._record["level"]] if self._has("level") else None

    @property
    def team_levels(self) -> tuple[str, ...] | None:
        return tuple(RANKS[level] for level in self._record["levels"]) if self._has("levels") else None

    @property
    def wild(self) -> str | None:
        return next(iter(from_masks(self._record["wild"], 0)), None)

    @property
    def tributes(self) -> list[Tribute]:
        if not self._has("payers") or not (self._record["n_exchanged"] or self.stage == "tribute"):
            return []
        parts = (self._record[part].tolist() for part in ("payers", "receivers", "paid", "returned"))
        owed = list(zip(*parts, strict=True))[: self._record["n_payers"]]
        return [
            Tribute(payer, receiver, CARD_AT_BIT.get(paid), CARD_AT_BIT.get(returned))
            for payer, receiver, paid, returned in owed
        ]

    @property
    def points(self) -> tuple[int, ...] | None:
        """The points that each team has taken."""
        return tuple(self._record["points"].tolist()) if self._has("points") else None

    @property
    def trick_points(self) -> int | None:
        return int(self._record["pot"]) if self._has("pot") else None

    def __repr__(self) -> str:
        facts = [f"seat {self.seat}", f"stage {self.stage}", f"turn {self.turn}"]
        facts.append(f"level {self.level}" if self.level else f"points {self.points}")
        facts += [f"hand {' '.join(self.hand)}", f"cards left {self.cards_left}"]
        if self.holder is not None:
            facts.append(f"to beat {self.to_beat} from seat {self.holder}")
        return f"<view of {'; '.join(facts)}>"

    @property
    def _hand(self) -> tuple[str, ...]:
        """The true hand, whatever a bot has assigned to `hand`."""
        return from_masks(self._record["once"], self._record["twice"])

    def _has(self, member: str) -> bool:
        """Whether this game's record has such a member."""
        return member in (self._record.dtype.names or ())

    @cached_property
    def _choices(self) -> dict[Play, EngineMove]:
        """Each legal move, with the engine's form of it."""
        if self.stage == "over":
            return {}
        scratch = new_record(SCRATCH)
        cards = np.empty((words.MOST_MOVES, 2), np.int64)
        count = self._game.engine.list_moves(self._record, scratch, cards)
        listed = zip(scratch["moves"][:count].tolist(), cards[:count].tolist(), strict=True)
        return {as_play(self._game, move, *masks): (move, masks[0], masks[1]) for move, masks in listed}

    def _offering(self, moves: Iterable[EngineMove]) -> "View":
        """The same view, with only these as its `moves`."""
        view = View(self._game, self._rules, self._record, self._standing)
        view.moves = [as_play(self._game, *move) for move in moves]
        return view

    def _choice(self, given: object) -> EngineMove:
        """Check a move, and return the engine's form of it. It is one of `moves`, the same in other suits, or text."""
        play = given if isinstance(given, Play) else self._read(given)
        if play in self._choices:
            return self._choices[play]
        if Counter(play.cards) - Counter(self._hand):
            raise InputError(
                Message("{play} is not a legal move: the cards are not in the hand", play=str(play))
            )
        if play in self._game.combinations.readings(play.cards, self.level, self._rules):
            for listed, (move, _, _) in self._choices.items():
                if self._outline(listed) == self._outline(play):
                    return (move, *to_masks(play.cards))
        raise InputError(Message("{play} is not a legal move", play=str(play)))

    def _outline(self, play: Play) -> tuple[Any, ...]:
        """What stays the same of a play in any choice of suits."""
        return play.kind, play.rank, *(card[1] for card in play.cards), play.cards.count(self.wild)

    def _read(self, given: object) -> Play:
        """Parse a move that is given as text."""
        if not isinstance(given, str):
            raise InputError(
                Message(
                    "{given} is no move: give one of the view's moves, or cards as text", given=repr(given)
                )
            )
        word = plain_text(given).lower()
        if word in PASSES:
            return PASS
        if word in ("snow", "decline"):
            return Play(word)
        typed = read_cards(given)
        if any(map(is_bare, typed)):
            return self._by_ranks(given, typed)
        cards = parse_cards(given)
        if self.stage != "play":
            return Play(self.stage, cards[0][1] if cards else None, cards)
        readings = self._game.combinations.readings(cards, self.level, self._rules)
        legal = set(map(self._outline, self._choices))
        fitting = [play for play in readings if self._outline(play) in legal] or readings[:1]
        if len(fitting) != 1:
            raise InputError(
                Message(
                    "{given} has {n} readings; a move needs one, so give a Play", given=given, n=len(fitting)
                )
            )
        return fitting[0]

    def _by_ranks(self, given: str, typed: tuple[str, ...]) -> Play:
        """Find the one legal move that fits cards of which some lack their suits."""
        ranks = sorted(card[1] for card in typed)
        with_suits = Counter(card for card in typed if not is_bare(card))
        fitting = [
            play
            for play in self._choices
            if sorted(card[1] for card in play.cards) == ranks and with_suits <= Counter(play.cards)
        ]
        if len(fitting) != 1:
            raise InputError(
                Message(
                    "{given} fits {n} of the legal moves; give its cards with their suits",
                    given=given,
                    n=len(fitting),
                )
            )
        return fitting[0]


@lru_cache(maxsize=1 << 16)
def as_play(game: Game, move: int, once: int, twice: int) -> Play:
    """Turn the engine's form of a move into a `Play`."""
    name = _OUTSIDE_TRICKS.get(words.kind(move)) or game.kinds[words.kind(move)]
    return Play(name, game.play_ranks[words.rank(move)] if once else None, from_masks(once, twice))


def engine_moves(view: View, moves: MovesLike) -> list[EngineMove]:
    """The engine's form of one or several moves that a user gave, which must be legal."""
    given = moves if isinstance(moves, Iterable) and not isinstance(moves, str) else [moves]
    found = [view._choice(move) for move in given]
    if not found:
        raise InputError(Message("give at least one move"))
    return found
