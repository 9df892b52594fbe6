"""A deal that Python steps through, for searches and for looking at positions."""

from collections.abc import Sequence, Sized
from typing import Any

import numpy as np

from simulator.bots.view import View
from simulator.cards import HAND_SIZE, SEATS, Play, from_masks
from simulator.cards.notation import CardsLike, parse_hold
from simulator.errors import InputError, checked_seed, whole_number
from simulator.games import game_named
from simulator.kernels.layouts import STAGES
from simulator.kernels.loop import Engine
from simulator.kernels.records import copied
from simulator.language import Message
from simulator.referee.standing import Standing
from simulator.rules.settings import level_unless_drawn, rules_of
from simulator.schema.options import RulesLike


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
        if hands is not None and (
            isinstance(hands, str) or not isinstance(hands, Sized) or len(hands) != SEATS
        ):
            raise InputError(Message("give four hands, each of up to {most} cards", most=HAND_SIZE))
        hold = {seat: cards for seat, cards in enumerate(() if hands is None else hands) if _is_given(cards)}
        held = parse_hold(hold, suits_matter=self._game.suits_matter)
        unit, rank = (
            whole_number(Message("the id of the deal"), deal_id, 0),
            level_unless_drawn(self._game, level),
        )
        self._rules = rules_of(self._game, rules)
        self._state = self._engine.new_state(
            self._rules, checked_seed(seed), rank, held, range(unit, unit + 1)
        )
        self._engine.open_deal(self._state, np.empty(0, self._engine.layouts.SETUP))

        script = np.array([self._state["setup"]])
        if leader is not None:
            script["leader"] = whole_number(Message("the leader"), leader, 0, SEATS - 1)
        if not isinstance(previous_order, Sized | None):
            raise InputError(
                Message("the previous order is a list of seats, not {given}", given=repr(previous_order))
            )
        if previous_order is not None and len(previous_order):
            script["previous_order"] = self._checked_order(list(previous_order))
        self._engine.open_deal(self._state, script)
        self._view: View | None = None
        self._standing: Standing | None = None
        """How the match stands, where a record or a dataset tells."""

    @property
    def view(self) -> View:
        """What the seat to move may know."""
        if self._view is None:
            self._view = View(self._game, self._rules, self._state["public"], self._standing)
        return self._view

    @property
    def seat(self) -> int:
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
        if self.over:
            raise InputError(Message("the deal is over"))
        self._engine.step(self._state, *self.view._choice(move))
        self._view = None

    def copy(self) -> "State":
        twin = State.__new__(State)
        vars(twin).update(vars(self), _state=copied(self._state), _view=None)
        return twin

    __copy__ = copy

    def __deepcopy__(self, memo: dict[int, object]) -> "State":
        return self.copy()

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_state": bytearray(self._state.tobytes()), "_view": None}

    def __setstate__(self, members: dict[str, Any]) -> None:
        vars(self).update(members)
        self._state = np.frombuffer(bytearray(members["_state"]), self._engine.layouts.STATE)[0]

    def __repr__(self) -> str:
        return f"<{self._game.name} state; {repr(self.view)[1:]}"

    @property
    def _engine(self) -> Engine:
        return self._game.engine

    def _checked_order(self, order: list[int]) -> list[int]:
        if not self._game.has_tribute:
            raise InputError(
                Message("{game} has no tribute, so it takes no previous order", game=self._game.name)
            )
        seats = [whole_number(Message("a seat"), seat, 0, SEATS - 1) for seat in order]
        double_out = len(seats) >= 2 and seats[0] ^ seats[1] == 2
        if len(set(seats)) < len(seats) or len(seats) < 3 - double_out:
            raise InputError(
                Message(
                    "{order} is no finish order: it needs the seats out until both of a team are", order=order
                )
            )
        return [*seats[:2], -1 if double_out else seats[2]]


def _is_given(cards: object) -> bool:
    return len(cards) > 0 if isinstance(cards, Sized) else cards is not None
