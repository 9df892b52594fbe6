"""Cutting a run into shards, and getting them played."""
