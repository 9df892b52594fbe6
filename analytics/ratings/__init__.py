"""Rating people and bots by the results of their deals."""
