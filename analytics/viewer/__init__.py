"""Showing one deal: as text, and as a replay in a browser or a notebook."""
