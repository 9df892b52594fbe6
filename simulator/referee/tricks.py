"""C1 to C3: the referee of a deal, as far as both games share it. Each game's `DealReferee` adds the rest."""

from collections import Counter
from collections.abc import Hashable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar, NamedTuple

from simulator.cards import HAND_SIZE, PASS, SEATS, Play, in_order
from simulator.cards.names import SEAT, either, reading_name, spelt
from simulator.cards.notation import check_copies, is_bare, require_suits
from simulator.errors import InputError
from simulator.language import Message
from simulator.referee.known_hands import KnownHands
from simulator.referee.suits import Cards, UnnamedCards, named_cards, suited_hands
from simulator.referee.written import SEAT_COUNTS, TURN, Breach, Move, Row, Rows, Step, WrittenDeal


def partner(seat: int) -> int:
    return (seat + 2) % SEATS


def team_is_out(order: list[int]) -> bool:
    """Whether both players of a team are among these seats."""
    return any(partner(seat) in order for seat in order)


class _TrickPlay(NamedTuple):
    """A play of the trick under way, whose reading may still be open."""

    step: Step
    readings: list[Play]
    """Those that fit so far, from low to high."""


class TrickReferee:
    """Replays one record, and raises `Breach` at the first clause that it breaks."""

    clauses: ClassVar[dict[str, str]] = {}
    """The clause that each column follows from, where it is not C2."""
    headline: ClassVar[tuple[str, ...]] = ()
    """The columns of `deals` that a record states even when it has its turns."""
    match_state: ClassVar[tuple[str, ...]] = ()
    """Those that a deal of a match states as well, so that it can stand alone."""
    outcome: ClassVar[tuple[str, ...]] = ()
    """The columns of `deals` that `result` gives. An unfinished deal has them empty."""

    def __init__(self, record: WrittenDeal, rules: Any, facts: Row) -> None:
        self.record = record
        self.rules = rules
        self.facts = facts
        """What the record states, and what follows from the deals before it."""
        self.combinations = record.game.combinations
        self.level: Any = None
        self.hands = KnownHands({})
        self.lacks_suits = False
        """Whether the hands have bare ranks in a game where suits matter. Their suits are then arbitrary."""
        self.left = [HAND_SIZE] * SEATS
        """The number of cards that each seat still holds."""
        self.steps: list[Step] = []
        """The moves so far, of every kind."""
        self.turns: list[Step] = []
        """Those of them that are turns."""
        self.out: list[int] = []
        """The seats that have gone out, in order."""
        self.over = False
        self.unfinished = False
        """Whether the record stops before the deal is over, and rightly so."""
        self.deal: Row | None = None
        """The row of `deals` without its ids, once the record has run. None if it holds only hands."""
        self.undeclared = 0
        """Plays whose reading the referee had to choose."""
        self.leader: int | None = facts.get("leader")
        self.has_turns = any(move.action == TURN for move in record.moves)
        self._to_move: int | None = None
        self._trick_no = 0
        self._trick: list[_TrickPlay] = []
        self._passed: set[int] = set()
        self._unnamed: list[UnnamedCards] = []
        """The cards that each seat's bare ranks may stand for; empty if the plays have none."""

    # What a game adds.

    def open(self, moves: list[Move]) -> list[Move]:
        """See to all that comes before the first turn, and return the moves that remain."""
        return moves

    def act(self, move: Move) -> None:
        """Take a move that is not a turn."""
        raise Breach(
            "C2",
            Message("{game} has no {action} at this point", game=self.record.game.name, action=move.action),
        )

    def before_turn(self) -> None:
        """Called before each turn is checked."""

    def trick_won(self, seat: int, cards: list[str]) -> None:
        """Called when `seat` has won a trick of these cards."""

    def after_turn(self) -> None:
        """Set `over` if the deal has ended."""

    def passes_lock(self) -> bool:
        """Whether a player who has passed is out of the trick."""
        return False

    def cuts_trick_short(self, seat: int, top: int) -> bool:
        """Whether the turn of `seat` ends the trick that `top` holds, although others have not passed."""
        return False

    def heir(self, seat: int) -> int:
        """C3: who leads when the winner of a trick is out."""
        return partner(seat)

    def result(self) -> Row:
        """The game's own columns of `deals`, with `winner` and `finish_order`."""
        raise NotImplementedError

    def play_columns(self, step: Step) -> Row:
        """The game's own columns of `plays` for a turn."""
        raise NotImplementedError

    def own_rows(self) -> Rows:
        """The rows, without ids, of the views that only this game has."""
        return {}

    def opening(self) -> Row:
        """The game's own columns of `deals` that are fixed before the first turn."""
        return {}

    def settled_opening(self) -> Row:
        """The facts that the engine needs to open this deal. A `Breach` if the record leaves them open."""
        return {}

    def movers(self) -> list[int]:
        """Those who may have the next move, as far as the record shows."""
        seat = self._to_move if self.turns else self.leader
        return list(range(SEATS)) if seat is None else [seat]

    def checked_hands(self) -> KnownHands:
        """The hands, once it is sure that some hidden ones agree with the whole record."""
        self.hands.check()
        return self.hands

    # The course of a deal.

    def run(self) -> None:
        """Replay the whole record, fill in `deal`, and check what the record states against it."""
        self._take_hands()
        try:
            for move in self.open(self.record.moves):
                self._take(move)
        finally:
            self._settle_readings()
        self.checked_hands()
        if self._is_only_dealt():
            return
        self.unfinished = self.may_stop and not self.over and bool(self.record.moves or self.known_hands)
        if self.unfinished:
            result = dict.fromkeys((*self.outcome, "turns"))
        else:
            turns = len(self.turns) if self.has_turns else self.facts.get("turns")
            result = self.result() | {"turns": turns}
        self.deal = result | self.opening() | {"leader": self.leader}
        self._check_facts(self.deal | self.seat_counts())

    def _is_only_dealt(self) -> bool:
        """Whether the record gives hands, and says nothing of any play."""
        return bool(self.known_hands) and not self.record.moves and self.facts.keys() <= {"level"}

    @property
    def may_stop(self) -> bool:
        """Whether the record may stop before the deal is over. One that states how it ended may not."""
        return self.record.may_be_partial and self.facts.keys().isdisjoint(self.ending_facts())

    @classmethod
    def ending_facts(cls) -> tuple[str, ...]:
        """The facts that only a finished deal has."""
        return *cls.outcome, "turns", *SEAT_COUNTS

    def require_over(self, clause: str) -> None:
        """Raise `Breach` unless the turns have ended the deal."""
        if not self.over:
            reason = Message("the record stops before the deal is over")
            raise Breach(clause, reason, self.record.moves[-1], len(self.turns))

    @property
    def known_hands(self) -> Mapping[int, Cards]:
        """The hands that the record gives, as dealt, by seat."""
        return self.hands.known

    def sure_seats(self) -> list[int]:
        """Those whose hands are given, or have been played to the last card, or are all that is left."""
        sure = list(self.known_hands)
        # The suits that the referee gave to a hidden hand's bare ranks are arbitrary.
        if not (self.record.game.suits_matter and self._unnamed):
            sure = [seat for seat in range(SEATS) if self.hands.dealt[seat].total() == HAND_SIZE]
        return list(range(SEATS)) if len(sure) == SEATS - 1 else sure

    def seat_counts(self) -> dict[str, Any]:
        """Each of `SEAT_COUNTS` with its four numbers: counted from the turns, or else as stated."""
        if not self.has_turns or self.unfinished:
            return {name: self.facts.get(name) for name in SEAT_COUNTS}
        kinds = [[step.play.kind for step in self.turns if step.seat == seat] for seat in range(SEATS)]
        return {
            "turns_taken": [len(own) for own in kinds],
            "passes": [own.count("pass") for own in kinds],
            "bombs_played": [sum(kind in self.combinations.BOMBS for kind in own) for own in kinds],
        }

    def _take_hands(self) -> None:
        """Check the hands that are given (C1: 27 cards each, from two decks), and give suits to bare ranks."""
        given = self.record.hands
        seats = sorted(given) if self.record.may_be_partial or not given else range(SEATS)
        hands = {seat: given.get(seat, ()) for seat in seats}
        for seat, hand in hands.items():
            if len(hand) != HAND_SIZE:
                sizes = {"seat": SEAT[seat], "count": len(hand), "size": HAND_SIZE}
                if len(hand) == 1:
                    raise Breach("C1", Message("{seat} is dealt 1 card, not {size}", **sizes))
                raise Breach("C1", Message("{seat} is dealt {count} cards, not {size}", **sizes))
        cards = [card for hand in hands.values() for card in hand]
        suits_matter = self.record.game.suits_matter
        try:
            check_copies(cards)
            if suits_matter and (self.record.moves or self.record.is_position):
                require_suits(cards)
            elif any(map(is_bare, cards)):
                self.lacks_suits = suits_matter
                hands = suited_hands(hands, [self._plays_of(seat) for seat in range(SEATS)])
        except InputError as error:
            raise Breach("C1", Message("in the hands, {error}", error=error.args[0])) from None
        self.hands = KnownHands({seat: in_order(hand) for seat, hand in hands.items()})

    def _take(self, move: Move) -> None:
        """Take any move. A `Breach` is told which move it was."""
        try:
            if move.action == TURN:
                self._take_turn(move)
            else:
                self.act(move)
        except Breach as breach:
            breach.move, breach.turn = move, len(self.turns)
            raise

    def _take_turn(self, move: Move) -> None:
        """Take a play or a pass, and move on to the next player."""
        self.before_turn()
        seat = self._whose_turn(move)
        step = Step(seat, PASS, turn=len(self.turns), trick=self._trick_no)
        if move.cards:
            self._play(seat, step, move)
        elif not self._trick:
            raise Breach("C2", Message("{seat} leads, and may not pass", seat=SEAT[seat]))
        else:
            self._passed.add(seat)
        step.cards_left = self.left[seat]
        self.steps.append(step)
        self.turns.append(step)
        self._move_on(seat)
        self.after_turn()

    def _whose_turn(self, move: Move) -> int:
        """The seat that is to move. Raises `Breach` if the move is not due from it."""
        if self.over:
            raise Breach(self.clauses["finish_order"], Message("play goes on after the deal is over"))
        if move.turn not in (None, len(self.turns)):
            raise Breach(
                "C2",
                Message("turn {turn} stands where turn {due} is due", turn=move.turn, due=len(self.turns)),
            )
        if not self.turns:
            if self.leader is None:
                self.leader = move.seat
            self._to_move = self.leader
            self._unnamed = self._unnamed_cards()
        if self._to_move is None:
            raise Breach("C2", Message("the record does not say who leads"))
        if move.seat is None or move.seat == self._to_move:
            return self._to_move
        due, named = SEAT[self._to_move], SEAT[move.seat]
        if self._trick:
            raise Breach("C2", Message("{due} is to play, not {named}", due=due, named=named))
        clause = "C3" if self.turns else self.clauses["leader"]
        raise Breach(clause, Message("{due} is to lead, not {named}", due=due, named=named))

    def _play(self, seat: int, step: Step, move: Move) -> None:
        """Check that the seat may play these cards, and take them from its hand."""
        name = SEAT[seat]
        cards = move.cards
        if any(map(is_bare, cards)):
            cards = self._with_suits(seat, move)
        if seat in self.known_hands and (missing := Counter(cards) - self.hands.held[seat]):
            raise Breach(
                "C1",
                Message(
                    "{seat} plays {cards} without holding it", seat=name, cards=spelt(missing.elements())
                ),
            )
        if len(cards) > self.left[seat]:
            raise Breach("C1", Message("{seat} cannot still hold {cards}", seat=name, cards=spelt(cards)))
        self.hands.give_up(seat, cards)
        readings = self._readings(name, replace(move, cards=cards))
        step.play = readings[-1]
        self._trick.append(_TrickPlay(step, readings))
        self.left[seat] -= len(cards)
        if not self.passes_lock():
            self._passed.clear()
        if not self.left[seat]:
            self.out.append(seat)
            step.place = len(self.out)

    def _readings(self, name: str, move: Move) -> list[Play]:
        """The readings that fit what was declared and beat some reading of the last play."""
        clause = self.combinations.COMBINATION_CLAUSE
        cards = move.cards
        possible = self.combinations.readings(move.cards, self.level, self.rules)
        if not possible:
            raise Breach(clause, Message("{seat}'s {cards} is no combination", seat=name, cards=spelt(cards)))
        fitting = [play for play in possible if move.allows(play)]
        if not fitting:
            declared = either(reading_name(kind, move.rank) for kind in move.kinds or [possible[0].kind])
            can_be = either(reading_name(play.kind, play.rank) for play in possible)
            raise Breach(
                clause,
                Message(
                    "{seat}'s {cards} is {can_be}, not {declared}",
                    seat=name,
                    cards=spelt(cards),
                    can_be=can_be,
                    declared=declared,
                ),
            )
        if not self._trick:
            return fitting
        others = self._trick[-1].readings
        beating = [play for play in fitting if any(self._beats(play, other) for other in others)]
        if beating:
            return beating
        objection = self.combinations.objection(fitting[-1], others[0], self.level)
        assert objection
        clause, why = objection
        named = {"seat": name, "cards": spelt(cards), "other": spelt(others[0].cards), "why": why}
        raise Breach(clause, Message("{seat}'s {cards} does not beat {other}: {why}", **named))

    def _beats(self, play: Play, other: Play) -> bool:
        return self.combinations.beats(play, other, self.level)

    def _move_on(self, seat: int) -> None:
        """Give the turn to the next player who may still beat the last play, or else end the trick (C2, C3)."""
        top = self._trick[-1].step.seat
        assert top is not None
        waiting = [other for other in self.others_in(seat) if other not in self._passed | {top}]
        if waiting and not team_is_out(self.out) and not self.cuts_trick_short(seat, top):
            self._to_move = waiting[0]
            return
        self.trick_won(top, [card for step, _ in self._trick for card in step.play.cards])
        self._settle_readings()
        self._passed.clear()
        self._trick_no += 1
        self._to_move = top if self.left[top] else self.heir(top)

    def others_in(self, seat: int) -> list[int]:
        """The other seats that still have cards, in the order of play."""
        return [other % SEATS for other in range(seat + 1, seat + SEATS) if self.left[other % SEATS]]

    def _settle_readings(self) -> None:
        """Fix the readings of the trick, from its end backwards: each play gets its highest that the next one beats."""
        later = None
        while self._trick:
            step, readings = self._trick.pop()
            allowed = [play for play in readings if later is None or self._beats(later, play)]
            self.undeclared += len(allowed) > 1
            later = step.play = allowed[-1]

    def _check_facts(self, found: Row) -> None:
        """Raise `Breach` if the record states a fact that differs from what was found."""
        for name, stated in self.facts.items():
            if name in found and stated != found[name]:
                value = Message("empty") if found[name] is None else found[name]
                reason = Message(
                    "{name} is given as {stated}, but by the rules it is {value}",
                    name=name,
                    stated=stated,
                    value=value,
                )
                raise Breach(self.clauses.get(name, "C2"), reason)

    def _plays_of(self, seat: int | None) -> list[Cards]:
        """The cards of each turn that the record gives to this seat, or to no seat."""
        return [move.cards for move in self.record.moves if move.action == TURN and move.seat == seat]

    def _unnamed_cards(self) -> list[UnnamedCards]:
        """For each seat, the cards that no play names in full, and that its bare ranks must therefore mean."""
        plays = [move.cards for move in self.record.moves if move.action == TURN]
        if not any(is_bare(card) for cards in plays for card in cards):
            return []
        held = self.hands.held
        named = [named_cards(self._plays_of(seat)) for seat in range(SEATS)]
        unclaimed = [held[seat] - named[seat] for seat in range(SEATS)]
        # Hidden seats share the cards that nobody is known to hold, and that no play names.
        named_without_seat = named_cards(self._plays_of(None))
        free = self.hands.unplaced() - (named_without_seat - sum(unclaimed, Counter[str]()))
        for seat in range(SEATS):
            free -= named[seat] - held[seat]
        shared = UnnamedCards(free)
        return [
            UnnamedCards(unclaimed[seat]) if seat in self.known_hands else shared for seat in range(SEATS)
        ]

    def _with_suits(self, seat: int, move: Move) -> Cards:
        """A move's cards, with a suit for each bare rank."""
        received = Counter[str]()
        if seat not in self.known_hands:
            received = self.hands.held[seat] - named_cards(self._plays_of(seat))
        return self._unnamed[seat].give_suits(move.cards, partial(self._meaning, move), received)

    def _meaning(self, move: Move, cards: Cards) -> Hashable:
        """What these suits would make of a move: its number of wilds and its readings.

        None if its declaration rules them out.
        """
        readings = self.combinations.readings(cards, self.level, self.rules)
        allowed = tuple((play.kind, play.rank) for play in readings if move.allows(play))
        if move.kinds and not allowed:
            return None
        return cards.count(self.combinations.wild_card(self.level, self.rules)), allowed
