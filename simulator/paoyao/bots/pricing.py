"""Paoyao's compiled pricing of recorded deals."""

from simulator.expert.pricing import prices_entry
from simulator.paoyao.engine.entries import ENGINE
from simulator.paoyao.engine.replay import REPLAY

PRICES = prices_entry(__name__, ENGINE, REPLAY)
