"""One fixed numbering of a game's moves, apart from their suits."""

from functools import cache, lru_cache

from simulator.bots.view import View
from simulator.cards import PLAIN_RANKS, RANKS, Play
from simulator.games import Game
from simulator.referee.contract import Action


@cache
def actions_of(game: Game) -> tuple[Action, ...]:
    """The pass, every play, and then the choices outside the tricks. They are the same at any level and rules."""
    actions = [Action("pass"), *game.combinations.actions()]
    if game.has_tribute:
        actions += [Action(kind, rank, rank) for kind in ("tribute", "return") for rank in RANKS]
        # A wild is never paid, but some rules let it be returned.
        actions += [Action("return", rank, "", wilds=1) for rank in PLAIN_RANKS]
    if game.has_snow:
        actions += [Action("snow"), Action("decline")]
    return tuple(actions)


def moves_by_action(view: View) -> dict[int, list[Play]]:
    """The number of each legal action, with the legal moves that it stands for. They differ only in suits."""
    found: dict[int, list[Play]] = {}
    wild = view.wild
    for move in view._choices:
        found.setdefault(action_number(view._game, move, wild), []).append(move)
    return found


@lru_cache(maxsize=1 << 16)
def action_number(game: Game, move: Play, wild: str | None) -> int:
    """The number of the action that a move is, where this card is wild."""
    naturals = "".join(card[1] for card in move.cards if card != wild)
    return _numbers(game)[Action(move.kind, move.rank, naturals, move.cards.count(wild))]


@cache
def _numbers(game: Game) -> dict[Action, int]:
    return {action: number for number, action in enumerate(actions_of(game))}
