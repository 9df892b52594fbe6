"""The compiled code that both games share. `words.py` and `moves.py` explain how cards and moves are held."""
