"""Asks questions of datasets. The names in `__all__` are the public ones."""

from simulator.lazy import lazy_names

# No module may have the name of a public function: importing the module would hide the function.
_HOMES = {
    "Dataset": "dataset",
    "PartialDatasetWarning": "dataset",
    "arena": "contests.arena",
    "bench": "benchmark",
    "demo": "demonstration",
    "open": "dataset",
    "replay": "replaying",
    "tune": "contests.tuning",
}

__all__ = sorted(_HOMES)
__getattr__ = lazy_names(__name__, _HOMES)


def __dir__() -> list[str]:
    return __all__
