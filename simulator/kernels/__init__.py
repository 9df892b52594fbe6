"""Compiled code that both games share."""
