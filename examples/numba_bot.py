"""The bot of python_bot.py, compiled. Try it:

paipu arena guandan examples/numba_bot.py:shedder random --pairs 20000
"""

from numba import njit

from simulator.compiled import PASS, is_bomb, size


@njit
def shedder(view, moves):
    if view.holder == (view.seat + 2) % 4 and moves[0] == PASS:
        return PASS
    best, most = moves[0], -1.0
    for move in moves:
        shed = 0.5 if is_bomb(move) else size(move)
        if shed > most:
            best, most = move, shed
    return best
