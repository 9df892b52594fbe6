"""Putting a price on every decision of a dataset, and finding the situations that cost a player most."""
