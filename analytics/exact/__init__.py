"""Odds by counting hands, with no simulation."""
