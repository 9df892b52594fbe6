"""Guandan's compiled play-outs."""

from simulator.guandan.engine.entries import ENGINE
from simulator.kernels.play_outs import play_outs_entry

PLAY_OUTS = play_outs_entry(__name__, ENGINE)
