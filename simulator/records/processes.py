"""The check of `workers` that `verify` uses."""

from simulator.runs.cores import worker_count

checked_workers = worker_count
