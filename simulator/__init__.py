"""Deals and plays Guandan and Paoyao. The names in `__all__` are the public ones."""

from simulator.lazy import lazy_names

_HOMES = {
    "BotError": "errors",
    "InputError": "errors",
    "Play": "cards",
    "State": "state",
    "View": "bots.view",
    "beats": "judging",
    "deal": "runs.api",
    "explain": "bots.explaining",
    "fewest_plays": "fewest",
    "import_records": "records.importing",
    "judge": "judging",
    "readings": "judging",
    "simulate": "runs.api",
    "title": "paoyao.titles",
}

__all__ = sorted(_HOMES)
__getattr__ = lazy_names(__name__, _HOMES)


def __dir__() -> list[str]:
    return __all__
