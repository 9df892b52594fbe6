"""Asking any bot for a move from Python, and the environment in which users train agents of their own."""
