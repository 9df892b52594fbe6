"""Guandan's compiled pricing of recorded deals."""

from simulator.expert.pricing import prices_entry
from simulator.guandan.engine.entries import ENGINE
from simulator.guandan.engine.replay import REPLAY

PRICES = prices_entry(__name__, ENGINE, REPLAY)
