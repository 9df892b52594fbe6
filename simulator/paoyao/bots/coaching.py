"""Paoyao's kernels for the coach."""

from simulator.expert.likelihood import likelihoods_entry
from simulator.heuristic.outlook import outlook_entry
from simulator.paoyao.bots import position
from simulator.paoyao.engine.deal import begin
from simulator.paoyao.engine.entries import ENGINE

LIKELIHOODS = likelihoods_entry(__name__, ENGINE, rewind=begin)
OUTLOOK = outlook_entry(__name__, ENGINE, position)
