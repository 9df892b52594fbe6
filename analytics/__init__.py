"""Asks questions of datasets. The names in `__all__` are the public ones."""

from simulator.lazy import lazy_names

# No module may have the name of a public function: importing the module would hide the function.
_HOMES = {
    "Dataset": "dataset",
    "PartialDatasetWarning": "dataset",
    "Study": "studies.result",
    "arena": "contests.arena",
    "bench": "benchmark",
    "compare": "questions",
    "copy_notebooks": "essays",
    "demo": "demonstration",
    "estimate": "questions",
    "odds": "exact.tables",
    "export": "records.exporting",
    "open": "dataset",
    "plot": "presentation.charts",
    "replay": "replaying",
    "report": "reporting",
    "study": "studies.api",
    "show": "viewer.showing",
    "tune": "contests.tuning",
    "verify": "records.verifying",
}

__all__ = sorted(_HOMES)
__getattr__ = lazy_names(__name__, _HOMES)


def __dir__() -> list[str]:
    return __all__
