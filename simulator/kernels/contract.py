"""What the playing loop needs of a game. Each protocol is met by one module in the game's `engine` folder."""

from typing import Any, Protocol

import numpy as np

from simulator.kernels.records import Buffers, Output, StateRecord, ViewRecord, Words


class Layouts(Protocol):
    """The game's records, made with the functions of `kernels/layouts.py`."""

    VIEW: np.dtype[Any]
    SETUP: np.dtype[Any]
    STATE: np.dtype[Any]
    OUTPUT: np.dtype[Any]


class MoveKernels(Protocol):
    def legal_moves(self, view: ViewRecord, moves: Words) -> int:
        """List the legal moves of the seat to move, the pass first. Returns their number."""


class SuitKernels(Protocol):
    def cards_for(self, view: ViewRecord, move: int, keep: int) -> tuple[int, int]:
        """The masks of cards in the hand that make `move`, sparing the mask `keep` where there is a choice."""

    def sparing_cards(self, view: ViewRecord, move: int) -> tuple[int, int]:
        """The same for a player who names no cards to keep: the suits that leave the best hand."""


class HandRowKernels(Protocol):
    def add_rows(self, state: StateRecord, hands: Buffers) -> None:
        """Add the four rows of `hands` for the state's setup."""


class DealKernels(Protocol):
    def begin(self, state: StateRecord) -> None:
        """Start the deal that the state's setup describes."""

    def step(self, state: StateRecord, move: int, once: int, twice: int) -> None:
        """Make a legal move with the cards in these masks."""

    def score(self, state: StateRecord) -> int:
        """What the winners of a finished deal get."""

    def add_rows(self, state: StateRecord, out: Output) -> None:
        """Add a finished deal's rows to every table but `hands` and `matches`."""


class MatchKernels(Protocol):
    def set_up(self, state: StateRecord) -> None:
        """Complete the setup of a deal whose cards have just been dealt, in a match or not."""

    def settle(self, state: StateRecord, matches: Buffers) -> bool:
        """Count a finished deal towards its match. If that ends the match, add its row and return True."""
