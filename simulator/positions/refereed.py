"""What each seat saw in a refereed deal: the engine plays it again, with the hidden hands made up."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from simulator.bots.view import View
from simulator.cards import PLAIN_RANKS, SEATS, Play
from simulator.referee.standing import Standing
from simulator.referee.tricks import TrickReferee
from simulator.referee.written import Breach, Row, Step
from simulator.state import State

_STAGES = {"tribute": "tribute", "return": "return", "snow": "snow", "decline": "snow"}
"""The stage in which each kind of step that is no turn is taken."""


@dataclass(frozen=True)
class Decision:
    """A move of a record, with what its maker knew."""

    index: int
    """Its place among the referee's `steps`."""
    view: View
    move: Play
    """In the suits that were played, which may not be those of `view.moves`."""
    state: State | None
    """The whole state before the move, if all four hands are known."""
    opening: State | None
    """The same as the deal began."""


def decisions(
    referee: TrickReferee, seat: int | None = None, standing: Standing | None = None
) -> Iterator[Decision]:
    """The decisions of `seat`, or of every seat, as far as the record gives their hands or they follow from it.

    Where the record leaves the tribute open, the views have none. A choice of snow that names no seat is put
    to both winners. The views carry the match's `standing`.
    """
    opening: Row = {}
    with suppress(Breach):
        opening = referee.settled_opening()
    known_seats = referee.sure_seats()
    wanted = [known for known in known_seats if seat in (None, known)]
    if not wanted:
        return
    state = _start(referee, opening, standing)
    start = state.copy() if len(known_seats) == SEATS else None
    for index, step in enumerate(referee.steps):
        movers = [state.seat, state.seat + 2] if step.seat is None else [step.seat]
        for mover in movers:
            if mover in wanted and state.stage == _stage(step) and (asked := _asking(state, mover)):
                yield Decision(index, asked.view, step.play, asked.copy() if start else None, start)
        _follow(state, step)


def view_after(referee: TrickReferee, seat: int, standing: Standing) -> View | None:
    """The view of `seat` where the record stops, if the engine would ask it next."""
    state = _start(referee, referee.settled_opening(), standing, leader=seat)
    for step in referee.steps:
        _follow(state, step)
    asked = _asking(state, seat)
    return asked.view if asked else None


def _start(
    referee: TrickReferee, opening: Row, standing: Standing | None, leader: int | None = None
) -> State:
    """The deal as it began. `opening` is empty where the record leaves the tribute open; `leader` is a default."""
    hands = [list(hand) for hand in referee.checked_hands().completed()]
    for step in referee.steps:
        # The engine cannot stage a tribute without the result before it, so it starts from the hands after.
        if not opening and step.seat is not None and step.to is not None:
            hands[step.seat].remove(step.play.cards[0])
            hands[step.to] += step.play.cards
    state = State(
        referee.record.game.name,
        hands=hands,
        level=referee.level,
        rules=referee.rules.as_dict(),
        leader=leader if referee.leader is None else referee.leader,
        previous_order=opening.get("previous_order"),
    )
    state._standing = standing
    for team in (0, 1):
        if level := referee.opening().get(f"level_before_{team}"):
            state._state["public"]["levels"][team] = PLAIN_RANKS.index(level)
    return state


def _stage(step: Step) -> str | None:
    """The stage in which the engine asks for such a step, if it does."""
    return _STAGES.get(step.play.kind) if step.turn is None else "play"


def _asking(state: State, seat: int) -> State | None:
    """The state in which the engine asks `seat` next, if it does.

    People answer an offer of snow in any order, while the engine asks the second winner once the first declines.
    """
    if state.stage == "snow" and state.seat != seat:
        state = state.copy()
        state.step(Play("decline"))
    return state if state.seat == seat and not state.over else None


def _follow(state: State, step: Step) -> None:
    """Make a record's step in the state. It skips a quit, and a refusal of snow, which leaves nothing to play."""
    is_due = state.stage == _stage(step) and (state.seat == step.seat or state.stage == "snow")
    if is_due and step.play.kind != "decline":
        state.step(step.play)
