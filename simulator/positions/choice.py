"""Asking a compiled bot for one move."""

from collections.abc import Iterable

from simulator.bots.kinds import BotLike, bot_named
from simulator.bots.view import EngineMove, View, as_play, with_a_move
from simulator.cards import Play
from simulator.errors import InputError
from simulator.kernels.layouts import SCRATCH
from simulator.kernels.records import new_record
from simulator.language import Message

MovesLike = Iterable[Play | str] | Play | str


def choose(bot: BotLike, view: View, among: MovesLike | None = None) -> Play:
    """The move that a built-in bot makes, in the suits that it picks.

    bot: a built-in bot's name, weights, or a model.
    view: that of a seat with a move to make.
    among: the moves to choose from, one of which is returned as it was given. Where the move of `greedy` is not
        among them, it takes the first in the order of `view.moves`.

    >>> view = simulator.State("guandan").view
    >>> simulator.choose("heuristic", view, among=[move for move in view.moves if move.kind == "pair"]).kind
    'pair'
    """
    game = with_a_move(view, "choose")._game
    player = bot_named(game, bot)
    if not player.kind.is_built_in:
        raise InputError(
            Message("choose asks a built-in bot, weights or a model; call {bot} yourself", bot=player.name)
        )
    scratch = new_record(SCRATCH)
    ask = player.kind.seat(game, player, scratch)
    if among is None:
        move = ask(view._record, scratch)
        return as_play(game, move, *game.engine.cards_for(view._record, move, scratch["keep"]))

    given_cards = {move: cards for move, *cards in engine_moves(view, among)}
    allowed = [move for move, _, _ in view._choices.values() if move in given_cards]
    scratch["allowed"][: len(allowed)] = allowed
    scratch["n_allowed"] = len(allowed)
    move = ask(view._record, scratch)
    if move not in given_cards:
        move = allowed[0]
    return as_play(game, move, *given_cards[move])


def engine_moves(view: View, moves: MovesLike) -> list[EngineMove]:
    """The engine's form of one or several moves that a user gave, which must be legal."""
    given = moves if isinstance(moves, Iterable) and not isinstance(moves, str) else [moves]
    found = [view._choice(move) for move in given]
    if not found:
        raise InputError(Message("give at least one move"))
    return found
