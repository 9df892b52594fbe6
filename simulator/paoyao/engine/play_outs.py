"""Paoyao's compiled play-outs."""

from simulator.kernels.play_outs import play_outs_entry
from simulator.paoyao.engine.entries import ENGINE

PLAY_OUTS = play_outs_entry(__name__, ENGINE)
