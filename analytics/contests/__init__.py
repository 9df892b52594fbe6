"""Bots against bots: the arena and the tuner."""
