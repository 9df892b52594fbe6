"""Guandan's kernels for the coach."""

from simulator.expert.likelihood import likelihoods_entry
from simulator.guandan.bots import position
from simulator.guandan.engine.entries import ENGINE
from simulator.heuristic.outlook import outlook_entry
from simulator.kernels.tricks import reset_deal

LIKELIHOODS = likelihoods_entry(__name__, ENGINE, rewind=reset_deal)
OUTLOOK = outlook_entry(__name__, ENGINE, position)
