"""A bot in plain Python, for either game. Try it:

paipu arena guandan examples/python_bot.py:shedder random --pairs 200
"""


def shedder(view):
    """Let the partner be; otherwise shed as many cards as possible, and keep bombs for last."""
    if view.holder == view.partner:
        return "pass"
    bombs = ("bomb", "straight_flush", "four_jokers", "yao", "jokers")
    # Among equals, `max` takes the first, and the moves of a kind come from low to high.
    return max(view.moves, key=lambda move: 0.5 if move.kind in bombs else move.size)
