"""How a network's inputs are declared and listed. Most are 0, so only the others are listed, each as one entry.

An entry has the input's index in its high 16 bits, and its value in the low ones. The kernels here append to
`entries[:n]`, and return the new length.
"""

from typing import NamedTuple

import numpy as np

from simulator.kernels.compiler import inlined
from simulator.kernels.records import Array
from simulator.kernels.words import at_least, count, lowest

STEPS = 16
"""An amount is listed in sixteenths, and a flag as 1."""
_MOST_STEPS = 127
VALUE_BITS = 16
_VALUE = (1 << VALUE_BITS) - 1


class Block(NamedTuple):
    """A named row of inputs, which are all flags or all amounts."""

    name: str
    size: int
    is_amount: bool


class Inputs(list[Block]):
    """A network's inputs, block after block."""

    @property
    def size(self) -> int:
        return sum(block.size for block in self)

    def starts(self) -> dict[Block, int]:
        """The index of each block's first input."""
        starts = {}
        start = 0
        for block in self:
            starts[block] = start
            start += block.size
        return starts

    def units(self) -> Array:
        """What one step of each input stands for."""
        steps_in_one = [STEPS if block.is_amount else 1 for block in self]
        return 1 / np.repeat(steps_in_one, [block.size for block in self]).astype(np.float32)

    def flags(self, name: str, size: int = 1) -> int:
        """Declare a block of flags, and return the index of its first."""
        self.append(Block(name, size, is_amount=False))
        return self.size - size

    def amounts(self, name: str, size: int = 1) -> int:
        """Declare a block of amounts, and return the index of its first."""
        self.append(Block(name, size, is_amount=True))
        return self.size - size


@inlined
def entry(index: int, value: int) -> int:
    """The entry that gives the input at `index` a value, as far as a byte holds that."""
    clipped = max(-_MOST_STEPS, min(value, _MOST_STEPS))
    return (index << VALUE_BITS) | (clipped & _VALUE)


@inlined
def in_steps(value: float) -> int:
    """An amount, rounded towards 0 to whole steps."""
    return int(value * STEPS)


@inlined
def append(entries: Array, n: int, new_entry: int, condition: int = 1) -> int:
    """Append an entry, unless `condition` is 0."""
    entries[np.uint64(n)] = new_entry  # An unsigned index spares the test for one that counts from the end.
    return n + (condition != 0)


@inlined
def flag(entries: Array, n: int, index: int) -> int:
    """Set the flag at `index`."""
    return append(entries, n, entry(index, 1))


@inlined
def flag_if(entries: Array, n: int, index: int, condition: int) -> int:
    """Set the flag at `index`, unless `condition` is 0."""
    return append(entries, n, entry(index, 1), condition)


@inlined
def steps(entries: Array, n: int, index: int, value: int) -> int:
    """Set the amount at `index` to so many steps."""
    return append(entries, n, entry(index, value), value)


@inlined
def amount(entries: Array, n: int, index: int, value: float) -> int:
    """Set the amount at `index`."""
    return steps(entries, n, index, in_steps(value))


@inlined
def flag_ranks(entries: Array, n: int, index: int, ranks: int) -> int:
    """Of the 15 flags from `index` on, set those of a set of ranks."""
    while ranks:
        rank = lowest(ranks)
        n = flag(entries, n, index + rank)
        ranks &= ranks - 1
    return n


@inlined
def count_ranks(entries: Array, n: int, index: int, counts: int, steps_a_card: int) -> int:
    """Set the 15 amounts from `index` on to the counts of the ranks."""
    ranks = at_least(counts, 1)
    while ranks:
        rank = lowest(ranks)
        n = append(entries, n, entry(index + rank, steps_a_card * count(counts, rank)))
        ranks &= ranks - 1
    return n
