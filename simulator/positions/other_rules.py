"""The same position under other rules."""

from collections import Counter

from simulator.bots.view import View
from simulator.cards import Play
from simulator.errors import InputError
from simulator.language import Message
from simulator.positions.hidden import sample_hands
from simulator.schema.options import Rules
from simulator.state import State

_SAMPLES = 20
"""Before both tributes are paid, hands that are drawn may owe them in the other order."""


def under_rules(view: View, rules: Rules) -> View:
    """The view that its seat would have, had the same moves been made under `rules`.

    The deal is played again with drawn hands. It is an error if those rules do not allow its moves.
    """
    if rules == view._rules:
        return view
    for hands in sample_hands(view, _SAMPLES):
        state = _opening(view, hands, rules)
        if _replay(view, state):
            return state.view
    raise InputError(Message("the moves that led to this position are not possible under the rules given"))


def _opening(view: View, hands: list[tuple[str, ...]], rules: Rules) -> State:
    """The start of a deal that leaves these hands at the view's turn."""
    dealt = [Counter(hand) for hand in hands]
    for turn in view.history:
        dealt[turn.seat].update(turn.play.cards)
    for giver, taker, card in _transfers(view):
        dealt[giver][card] += 1
        dealt[taker][card] -= 1
    state = State(
        view.game,
        hands=[list(hand.elements()) for hand in dealt],
        level=view.level,
        rules=rules.as_dict(),
        leader=view.history[0].seat if view.history else view.seat,
        previous_order=_previous_order(view),
    )
    state._standing = view._standing
    if view.team_levels:
        state._state["public"]["levels"] = view._record["levels"]
    return state


def _replay(view: View, state: State) -> bool:
    """Make the view's moves. Returns whether each was in turn and legal, and they lead to the view's choice."""
    moves: list[tuple[int, Play | str]] = [(giver, card) for giver, _, card in _transfers(view)]
    moves += [(turn.seat, turn.play) for turn in view.history]
    for seat, move in moves:
        if state.stage == "snow":
            state.step("snow")
        if state.over or state.seat != seat or (state.stage == "play") != isinstance(move, Play):
            return False
        try:
            state.step(move)
        except InputError:
            return False
    if state.stage == "snow" and (state.stage, state.seat) != (view.stage, view.seat):
        state.step("decline" if view.stage == "snow" else "snow")
    return (state.stage, state.seat) == (view.stage, view.seat)


def _transfers(view: View) -> list[tuple[int, int, str]]:
    """The giver, the taker and the card of each payment and then each return."""
    paid = [(one.payer, one.receiver, one.paid) for one in view.tributes if one.paid]
    returned = [(one.receiver, one.payer, one.returned) for one in view.tributes if one.returned]
    return paid + returned


def _previous_order(view: View) -> list[int] | None:
    """A finish order of the deal before that makes the same seats owe tribute."""
    if not view._game.has_tribute or not view._record["n_payers"]:
        return None
    first = int(view._record["receivers"][0])
    if view._record["n_payers"] == 2:
        return [first, first ^ 2]
    last = int(view._record["payers"][0])
    opponents = [seat for seat in (first ^ 1, first ^ 3) if seat != last]
    return [first, *opponents, first ^ 2][:3]
