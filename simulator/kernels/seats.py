"""Seats round the table. They are numbered 0 to 3 in order of play, and a set of seats has a bit for each."""

from simulator.kernels.compiler import kernel
from simulator.kernels.numba_internals import lowest_bit

ALL_SEATS = 0b1111
TEAM_0_SEATS = 0b0101


@kernel
def team_of(seat: int) -> int:
    return seat & 1


@kernel
def partner_of(seat: int) -> int:
    return seat ^ 2


@kernel
def seat_after(seat: int, places: int) -> int:
    """The seat that comes so many places later in order of play, or earlier if they are negative."""
    return (seat + places) & 3


@kernel
def next_among(seats: int, seat: int) -> int:
    """The first seat after `seat` that is in the set `seats`."""
    twice_round = seats | (seats << 4)
    return seat_after(seat, 1 + lowest_bit(twice_round >> (seat + 1)))
