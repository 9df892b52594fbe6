"""Tables in their stored form as Arrow, from a kernel's buffers or from rows.

Arrays are built from buffers throughout: `pa.array` would import pandas, which takes longer than a small run.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np
import pyarrow as pa

from simulator.schema.columns import NULL, Column, Table

POOL = pa.system_memory_pool()
"""Arrow's default pool hands memory back so soon that clearing fresh pages takes a tenth of a shard's time."""

_ARROW_TYPES = {
    "BIGINT": pa.int64(),
    "INTEGER": pa.int32(),
    "DOUBLE": pa.float64(),
    "BOOLEAN": pa.bool_(),
    "VARCHAR": pa.dictionary(pa.int32(), pa.string()),
    "INTEGER[]": pa.list_(pa.int32()),
}


def arrow_schema(table: Table) -> pa.Schema:
    """The schema of a table's files."""
    fields = ((column.name, column.type, column.optional or not table.dense) for column in table.stored)
    return _schema(tuple(fields))


@cache
def _schema(columns: tuple[tuple[str, str, bool], ...]) -> pa.Schema:
    return pa.schema(pa.field(name, _ARROW_TYPES[kind], nullable) for name, kind, nullable in columns)


def from_rows(table: Table, rows: Sequence[Mapping[str, Any]]) -> pa.Table:
    """Store rows that are given as the view shows them. What a row leaves out is null."""
    columns = {}
    for column in table.stored:
        derive = column.from_row
        columns[column.name] = [derive(row) if derive else row.get(column.name) for row in rows]
    return pa.Table.from_pydict(columns, schema=arrow_schema(table))


def new_buffers(layout: np.dtype[Any]) -> Any:
    """Allocate an empty output record, which has a buffer for each column of each table."""
    record = np.frombuffer(pa.allocate_buffer(layout.itemsize, POOL), layout)[0]
    empty_buffers(record)
    return record


def empty_buffers(record: Any) -> None:
    """Make an output record ready for new rows."""
    for table in record:
        table["rows"] = 0
        for texts in (table[name] for name in table.dtype.names if name.endswith("_texts")):
            # A column's dictionary of texts starts with one entry, the empty text, which stands for null.
            texts["count"] = 1
            texts["slots"] = 0
            texts["masks"][:2] = 0
            texts["offsets"][:2] = 0


def from_buffers(table: Table, buffers: Any, players: Sequence[str]) -> pa.Table:
    """The rows that a kernel wrote. Turns share its memory until they are `detached`."""
    # Turns are many and soon written. Other rows wait for a full row group, and would hold all the buffers.
    keep: Callable[[Any], Any] = np.asarray if table.name == "plays" else np.ndarray.tobytes
    arrays = [_array(column, buffers, players, keep) for column in table.stored]
    return pa.Table.from_arrays(arrays, schema=arrow_schema(table))


def detached(rows: pa.Table) -> pa.Table:
    """A copy that needs neither the kernel's buffers nor the texts of other rows."""
    columns = [pa.concat_arrays(column.chunks) for column in rows.columns]
    if "cards" in rows.column_names:
        at = rows.column_names.index("cards")
        columns[at] = columns[at].dictionary_decode().dictionary_encode()
    return pa.Table.from_arrays(columns, schema=rows.schema)


def as_numpy(integers: pa.Array) -> np.ndarray:
    """The values without a copy. What stands in the place of a null is undefined."""
    values = np.frombuffer(integers.buffers()[1] or b"", f"i{integers.type.byte_width}")
    return values[integers.offset : integers.offset + len(integers)]


def _array(column: Column, buffers: Any, players: Sequence[str], keep: Callable[[Any], Any]) -> pa.Array:
    """One column from a kernel's buffers. `keep` copies its values, or shares them."""
    rows = int(buffers["rows"])
    values = buffers[column.name][:rows]
    if column.is_free_text:
        texts = buffers[f"{column.name}_texts"]
        offsets = texts["offsets"][: texts["count"] + 1]
        spelt = _wrap(
            pa.string(), len(offsets) - 1, None, offsets.tobytes(), texts["letters"][: offsets[-1]].tobytes()
        )
        codes = _wrap(pa.int32(), rows, _bitmap(values != 0), keep(values))
        return pa.DictionaryArray.from_arrays(codes, spelt, safe=False)
    present = _bitmap(values != NULL) if column.optional else None
    if column.type == "BOOLEAN":
        return _wrap(pa.bool_(), rows, present, _bitmap(values))
    if column.labels is None:
        return _wrap(_ARROW_TYPES[column.type], rows, present, keep(values))
    codes = _wrap(pa.int32(), rows, present, keep(values))
    if column.type == "INTEGER[]":
        return _list_array(tuple(map(tuple, column.labels))).take(codes)
    return pa.DictionaryArray.from_arrays(codes, _text_array(tuple(column.labels or players)), safe=False)


def _wrap(arrow_type: pa.DataType, rows: int, *parts: Any) -> pa.Array:
    """An array over existing memory: a bitmap of the rows that are not null (or None), then the data."""
    return pa.Array.from_buffers(arrow_type, rows, [None if p is None else pa.py_buffer(p) for p in parts])


def _bitmap(flags: np.ndarray) -> np.ndarray:
    return np.packbits(flags, bitorder="little")


def _offsets(items: Sequence[Sequence[int]]) -> np.ndarray:
    return np.cumsum([0, *map(len, items)], dtype=np.int32)


@cache
def _text_array(labels: tuple[str, ...]) -> pa.Array:
    encoded = [label.encode() for label in labels]
    return _wrap(pa.string(), len(labels), None, _offsets(encoded), b"".join(encoded))


@cache
def _list_array(labels: tuple[tuple[int, ...], ...]) -> pa.Array:
    items = np.array([item for label in labels for item in label], np.int32)
    offsets = _wrap(pa.int32(), len(labels) + 1, None, _offsets(labels))
    return pa.ListArray.from_arrays(offsets, _wrap(pa.int32(), len(items), None, items))
