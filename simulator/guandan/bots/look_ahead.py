"""Guandan's kernels for advice."""

from simulator.expert.look_ahead import LookAhead
from simulator.guandan.bots import position
from simulator.guandan.engine.entries import ENGINE
from simulator.kernels.tricks import reset_deal

LOOK_AHEAD = LookAhead(__name__, ENGINE, position, rewind=reset_deal)
