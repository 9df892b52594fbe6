"""Handling the kernels' records from Python."""

from typing import Any

import numpy as np


def copied(record: Any) -> Any:
    """NumPy's own `copy` goes field by field, which takes ten times as long."""
    return np.frombuffer(bytearray(record.tobytes()), record.dtype)[0]
