"""A deal that Python steps through, for searches and for looking at positions."""

from collections.abc import Mapping, Sequence, Sized
from typing import Any, Self

import numpy as np

from simulator.bots.view import View
from simulator.cards import HAND_SIZE, SEATS, Play, from_masks
from simulator.cards.notation import CardsLike, parse_hold
from simulator.errors import InputError, checked_seed, whole_number
from simulator.games import Game, game_named
from simulator.kernels.layouts import NOBODY, STAGES
from simulator.kernels.loop import Engine
from simulator.kernels.records import StateRecord, copied
from simulator.language import Message
from simulator.referee.standing import Standing
from simulator.rules.settings import level_unless_drawn, rules_of
from simulator.schema.options import Rules, RulesLike


class State:
    """One deal, hidden hands included.

    seed, deal_id: by default it is deal `deal_id` of `simulate(game, deals=..., seed=seed)`.
    hands: all or part of each seat's cards.
    level, rules: as in `simulate`.
    leader: the seat that leads, where no tribute decides that.
    previous_order: the finish order of the deal before, which makes Guandan open with tribute.

    >>> state = simulator.State("paoyao", hands=["SA", "", "", ""], leader=0)
    >>> state.step("SA")
    >>> state.seat, state.view.cards_left
    (1, (26, 27, 27, 27))
    """

    def __init__(
        self,
        game: str,
        *,
        seed: int = 0,
        deal_id: int = 0,
        hands: Sequence[CardsLike] | None = None,
        level: object = None,
        rules: RulesLike = None,
        leader: int | None = None,
        previous_order: Sequence[int] | None = None,
    ) -> None:
        self._game = game_named(game)
        held = _held_cards(self._game, hands)
        deal_id = whole_number(Message("the id of the deal"), deal_id, 0)
        rank = level_unless_drawn(self._game, level)
        self._rules = rules_of(self._game, rules)
        self._view: View | None = None
        self._standing: Standing | None = None
        """How the match stands, where a record or a dataset tells."""

        # The seed deals first. Then the same cards are opened again, with whatever else was given.
        engine = self._engine
        self._state = engine.new_state(
            self._rules, checked_seed(seed), rank, held, range(deal_id, deal_id + 1)
        )
        engine.open_deal(self._state, np.empty(0, engine.layouts.SETUP))
        script = np.array([self._state["setup"]])
        if leader is not None:
            script["leader"] = whole_number(Message("the leader"), leader, 0, SEATS - 1)
        if order := _checked_order(self._game, previous_order):
            script["previous_order"] = order
        engine.open_deal(self._state, script)

    @classmethod
    def _from_record(cls, game: Game, rules: Rules, record: StateRecord, standing: Standing | None) -> Self:
        """The state that owns one of the engine's records."""
        state = cls.__new__(cls)
        state._game = game
        state._rules = rules
        state._state = record
        state._standing = standing
        state._view = None
        return state

    @property
    def view(self) -> View:
        """What the seat to move may know."""
        if self._view is None:
            self._view = View(self._game, self._rules, self._state["public"], self._standing)
        return self._view

    @property
    def seat(self) -> int:
        """The seat to move."""
        return int(self._state["public"]["seat"])

    @property
    def stage(self) -> str:
        """`tribute`, `return`, `play`, `snow` or `over`."""
        return STAGES[self._state["public"]["stage"]]

    @property
    def over(self) -> bool:
        return self.stage == "over"

    @property
    def hands(self) -> list[tuple[str, ...]]:
        """The cards that each seat holds."""
        return [from_masks(*masks) for masks in zip(self._state["once"], self._state["twice"], strict=True)]

    @property
    def winner(self) -> int | None:
        """The winning team, once the deal is over."""
        return int(self._state["winner"]) if self.over else None

    @property
    def score(self) -> int | None:
        """The winners' gain in Guandan and their score in Paoyao, once the deal is over."""
        return int(self._engine.score(self._state)) if self.over else None

    def legal_moves(self) -> list[Play]:
        """As `view.moves`: moves that differ only in suits are listed once, and `step` takes any of them."""
        return list(self.view.moves)

    def step(self, move: Play | str) -> None:
        """Make a move for the seat to move: a legal `Play`, or its cards as text."""
        if self.over:
            raise InputError(Message("the deal is over"))
        self._engine.step(self._state, *self.view._choice(move))
        self._view = None

    def copy(self) -> "State":
        """A state that can be stepped on without changing this one."""
        return State._from_record(self._game, self._rules, copied(self._state), self._standing)

    __copy__ = copy

    def __deepcopy__(self, memo: dict[int, object]) -> "State":
        return self.copy()

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_state": bytearray(self._state.tobytes()), "_view": None}

    def __setstate__(self, members: dict[str, Any]) -> None:
        vars(self).update(members)
        self._state = np.frombuffer(bytearray(members["_state"]), self._engine.layouts.STATE)[0]

    def __repr__(self) -> str:
        return f"<{self._game.name} state; {repr(self.view).removeprefix('<')}"

    def _view_of(self, seat: int) -> View:
        """What any seat may know. It has no moves unless it is the one to move."""
        if seat == self.seat:
            return self.view
        record = copied(self._state["public"])
        record["seat"] = seat
        for member in ("once", "twice", "counts"):
            record[member] = self._state[member][seat]
        view = View(self._game, self._rules, record, self._standing)
        view._choices = {}
        return view

    @property
    def _engine(self) -> Engine:
        return self._game.engine


def view_to_move(position: object, function: str) -> View:
    """The view of the seat to move, from the view or the state that a user gave to `function`."""
    view = position.view if isinstance(position, State) else position
    if not isinstance(view, View) or view.stage == "over":
        raise InputError(
            Message(
                "{function} takes the view of a seat that has a move to make, such as state.view",
                function=function,
            )
        )
    return view


def _held_cards(game: Game, hands: Sequence[CardsLike] | None) -> Mapping[int, Sequence[str]]:
    """The cards of each seat for which a user gave any."""
    if hands is None:
        return {}
    if isinstance(hands, str) or not isinstance(hands, Sized) or len(hands) != SEATS:
        raise InputError(Message("give four hands, each of up to {most} cards", most=HAND_SIZE))
    given = {seat: cards for seat, cards in enumerate(hands) if not _is_empty(cards)}
    return parse_hold(given, suits_matter=game.suits_matter)


def _checked_order(game: Game, given: Sequence[int] | None) -> list[int] | None:
    """A user's finish order as a setup holds it: three seats, or two partners and NOBODY."""
    if _is_empty(given):
        return None
    if not isinstance(given, Sized):
        raise InputError(Message("the previous order is a list of seats, not {given}", given=repr(given)))
    if not game.has_tribute:
        raise InputError(Message("{game} has no tribute, so it takes no previous order", game=game.name))
    seats = [whole_number(Message("a seat"), seat, 0, SEATS - 1) for seat in given]
    is_double_out = len(seats) >= 2 and seats[0] % 2 == seats[1] % 2
    if len(set(seats)) < len(seats) or len(seats) < (2 if is_double_out else 3):
        raise InputError(
            Message(
                "{order} is no finish order: it needs the seats out until both of a team are", order=seats
            )
        )
    return [*seats[:2], NOBODY if is_double_out else seats[2]]


def _is_empty(given: object) -> bool:
    return given is None or (isinstance(given, Sized) and len(given) == 0)
