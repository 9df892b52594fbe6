"""Guandan (掼蛋)."""
