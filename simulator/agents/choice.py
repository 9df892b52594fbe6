"""Asking any bot for one move."""

from simulator.agents.player import Player
from simulator.bots.kinds import BotLike, bot_named
from simulator.bots.view import MovesLike, View, as_play, engine_moves
from simulator.cards import Play
from simulator.state import State, view_to_move


def choose(bot: BotLike, view: View | State, among: MovesLike | None = None) -> Play:
    """The move that a bot makes, in the suits that it picks.

    bot: any but `remote`. A class gets a new instance at each call.
    view: that of a seat with a move to make, or a `State`, of which the bot is shown only that view.
    among: the moves to choose from, one of which is returned as it was given. A bot of your own is offered only
        these. If it chooses another, as `greedy` may, the first in the order of `view.moves` is taken.

    >>> view = simulator.State("guandan").view
    >>> simulator.choose("heuristic", view, among=[move for move in view.moves if move.kind == "pair"]).kind
    'pair'
    """
    view = view_to_move(view, "choose")
    game = view._game
    player = Player(game, bot_named(game, bot), workers=None)
    if among is None:
        return as_play(game, *player.move(view))
    given = {move[0]: move for move in engine_moves(view, among)}
    in_order = {word: given[word] for word, _, _ in view._choices.values() if word in given}
    return as_play(game, *player.move(view, in_order))
