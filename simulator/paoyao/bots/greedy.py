"""Paoyao's `greedy` bot: it sheds low cards first, keeps its bombs whole, lets its partner be, and snows."""

from simulator.kernels import moves as m
from simulator.kernels import words as w
from simulator.kernels.compiler import Entry, kernel, part_of
from simulator.kernels.layouts import SNOWING, bot_signature
from simulator.kernels.records import Scratch, ViewRecord
from simulator.kernels.seats import partner_of
from simulator.language import Message
from simulator.paoyao.engine import moves as p
from simulator.paoyao.engine.layouts import VIEW
from simulator.paoyao.engine.ranks import ACE_HEIGHT, FOUR_HEIGHT, RUN_HEIGHTS, by_height


def choose(view: ViewRecord, scratch: Scratch) -> int:
    """Play the lowest cards that are in no bomb. Failing that, play the weakest whole bomb that will do, or pass."""
    if view.stage == SNOWING:
        return m.SNOW
    if view.holder == partner_of(view.seat):
        return m.PASS

    # Set aside the jokers, a yao that breaks no bomb of aces, and the bombs of one rank.
    counts = by_height(view.counts)
    jokers = p.joker_move(w.count(counts, w.SMALL), w.count(counts, w.BIG))
    fours = w.count(counts, FOUR_HEIGHT)
    yao = p.yao_move(fours) if fours >= 2 and 1 <= w.count(counts, ACE_HEIGHT) <= 2 else m.PASS
    counts = counts if jokers == m.PASS else counts & w.PLAIN
    counts -= 0 if yao == m.PASS else fours * w.one(FOUR_HEIGHT) + w.one(ACE_HEIGHT)
    bombs = w.at_least(counts, 3)
    loose = counts & ~(w.NIBBLE * bombs)

    if view.to_beat == m.PASS:
        if loose:
            return _lowest_lead(loose)
    elif p.add_answers(scratch.moves, 0, loose, view.to_beat):
        return scratch.moves[0]

    least = p.least_strength(view.to_beat)
    weakest = _weaker(m.PASS, jokers, least)
    weakest = _weaker(weakest, yao, least)
    while bombs:
        height = w.lowest(bombs)
        bombs &= bombs - 1
        weakest = _weaker(weakest, p.set_move(height, w.count(counts, height)), least)
    return weakest


@kernel
def _lowest_lead(loose: int) -> int:
    """All the cards of the lowest rank, as the start of the longest run if there is one."""
    start = w.lowest(loose)
    width = w.count(loose, start)
    held_from_start = (w.at_least(loose, width) & RUN_HEIGHTS) >> (4 * start)
    length = w.lowest(w.ALL_RANKS & ~held_from_start)
    return p.run_move(start, width, length) if length >= p.SHORTEST_RUN else p.set_move(start, width)


@kernel
def _weaker(weakest: int, bomb: int, least: int) -> int:
    """`bomb`, if it has the strength `least` and is weaker than the weakest so far. The pass stands for none."""
    strength = m.strength(bomb)
    is_weaker = (weakest == m.PASS) | (strength < m.strength(weakest))
    return bomb if (strength >= least) & is_weaker else weakest


BOT = Entry(choose, bot_signature(VIEW), __name__, part_of(Message("Paoyao"), Message("greedy bot")))
