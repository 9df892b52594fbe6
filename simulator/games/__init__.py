"""The games, each as the one description that runs, datasets, records and the arena see."""

from simulator.errors import unknown
from simulator.games.contract import Game
from simulator.games.guandan import GUANDAN
from simulator.games.paoyao import PAOYAO
from simulator.language import Message
from simulator.schema.options import plain_name

__all__ = ["GAMES", "GUANDAN", "PAOYAO", "Game", "game_named"]

GAMES = (GUANDAN, PAOYAO)


def game_named(name: object) -> Game:
    """The game with this English or Chinese name. A game stands for itself."""
    for game in GAMES:
        if name is game or plain_name(name) in (game.name, game.chinese_name):
            return game
    raise unknown(Message("game"), name, [game.name for game in GAMES])
