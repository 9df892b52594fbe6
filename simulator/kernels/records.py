"""The types of what kernels take. A record is a NumPy record: kernels reach its fields as attributes."""

from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

Array = np.ndarray[Any, Any]
Words = Array
"""An array of 64-bit integers, such as moves."""
Records = Array
"""An array of records."""


class _Record:
    """Lets type checkers tell one kind of record from another. It has no instances; `layouts.py` has the fields."""

    if TYPE_CHECKING:
        dtype: np.dtype[Any]

        def __getattr__(self, field: str) -> Any: ...
        def __setattr__(self, field: str, value: Any) -> None: ...
        def __getitem__(self, field: str) -> Any: ...
        def __setitem__(self, field: str, value: Any) -> None: ...


class ViewRecord(_Record):
    """All that the seat to move may know."""


class StateRecord(_Record):
    """The whole state of play, the hidden hands included."""


class Setup(_Record):
    """All that is fixed before a deal's first choice."""


class Run(_Record):
    """What a run is to play, and how far it has come."""


class Scratch(_Record):
    """One bot's weights and working space."""


class Plan(_Record):
    """One way to split a hand."""


class Output(_Record):
    """The `Buffers` of every table."""


class Buffers(_Record):
    """A buffer for each stored column of one table."""


AnyRecord = TypeVar("AnyRecord", bound=_Record)


def new_record(layout: np.dtype[Any]) -> Any:
    """A record of zeros."""
    return np.zeros(1, layout)[0]


def copied(record: AnyRecord) -> AnyRecord:
    """A copy of a record. NumPy's own `copy` goes field by field, which takes ten times as long."""
    return np.frombuffer(bytearray(record.tobytes()), record.dtype)[0]
