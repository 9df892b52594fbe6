"""Paoyao (刨幺)."""
