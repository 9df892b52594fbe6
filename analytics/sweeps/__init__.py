"""Sweeps: every combination of some rule options or bots, played from one seed and compared."""
