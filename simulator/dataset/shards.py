"""Writing one shard: a Parquet file for each table.

Columns are plain or have a dictionary, the two encodings that every reader knows. DuckDB 1, Spark and pyarrow 14
refuse integers in `BYTE_STREAM_SPLIT`, and fastparquet fails on delta encoding.
"""

import zlib
from collections.abc import Collection

import pyarrow as pa
import pyarrow.parquet as pq

from simulator.dataset.arrow import POOL, arrow_schema
from simulator.dataset.folder import Folder
from simulator.dataset.manifest import Recipe, Shard, ShardFile
from simulator.schema.columns import Column, Table

ROW_GROUP_ROWS = 120_000
_FEW_ROWS = 200
"""In a file of fewer rows, a dictionary of numbers takes more room than it saves."""


class ShardWriter:
    """Takes rows in batches and encodes them in memory. Nothing reaches the folder before `finish`."""

    def __init__(self, folder: Folder, recipe: Recipe, start: int) -> None:
        self._folder = folder
        self._start = start
        self._tables = recipe.tables
        self._files: dict[str, _ParquetFile] = {}

    def add(self, tables: dict[str, pa.Table], at_once: Collection[str] = ()) -> None:
        """Add rows to each table. Those named in `at_once` are encoded now; others wait for a full row group."""
        for name, rows in tables.items():
            if rows.num_rows:
                if name not in self._files:
                    self._files[name] = _ParquetFile(self._tables[name], rows.num_rows < _FEW_ROWS)
                self._files[name].add(rows, name in at_once)

    def finish(self, stop: int) -> Shard:
        """Write the files. The shard counts once the manifest records what this returns."""
        shard = Shard(self._start, stop, {})
        for table in self._tables:
            if file := self._files.get(table):
                shard.files[table] = write_shard_file(
                    self._folder, shard.file_name(table), file.close(), file.rows
                )
        return shard


def encoded(table: Table, rows: pa.Table) -> memoryview:
    """The bytes of a file that holds these rows."""
    file = _ParquetFile(table, rows.num_rows < _FEW_ROWS)
    file.add(rows, at_once=True)
    return file.close()


def write_shard_file(folder: Folder, name: str, content: bytes | memoryview, rows: int) -> ShardFile:
    """Write an encoded file, and return its entry for the manifest."""
    folder.write(name, content)
    return ShardFile(rows, len(content), zlib.crc32(content), folder.info(name).stamp)


def read_shard_file(folder: Folder, name: str) -> pa.Table | None:
    """The rows of a file, or None if it is missing or is not Parquet any more."""
    try:
        content = folder.read(name)
    except (FileNotFoundError, IsADirectoryError, NotADirectoryError):
        return None
    try:
        return pq.ParquetFile(pa.BufferReader(content)).read(use_threads=False)
    except (OSError, ValueError, pa.ArrowException):
        return None


class _ParquetFile:
    """One table's file, encoded in memory a row group at a time."""

    def __init__(self, table: Table, is_small: bool) -> None:
        self.rows = 0
        self._has_free_text = any(column.is_free_text for column in table.stored)
        self._waiting: list[pa.Table] = []
        self._sink = pa.BufferOutputStream(POOL)
        columns = {_parquet_path(column): column for column in table.stored}
        self._writer = pq.ParquetWriter(
            self._sink,
            arrow_schema(table),
            use_dictionary=[
                path for path, column in columns.items() if _has_dictionary(table, column, is_small)
            ],
            compression={path: _codec(table, column) for path, column in columns.items()},
            data_page_version="1.0",  # fastparquet cannot read lists in later pages.
            store_schema=False,
            memory_pool=POOL,
            # Only the key is sorted, so only its statistics let a reader skip anything.
            write_statistics=[table.columns[0].name],
            write_batch_size=1 << 16,
            max_rows_per_page=1 << 16,
        )

    def add(self, rows: pa.Table, at_once: bool) -> None:
        self.rows += rows.num_rows
        self._waiting.append(rows)
        if at_once or sum(waiting.num_rows for waiting in self._waiting) >= ROW_GROUP_ROWS:
            self._write_row_group()

    def close(self) -> memoryview:
        """Finish the file, and return its bytes."""
        self._write_row_group()
        self._writer.close()
        return memoryview(self._sink.getvalue())

    def _write_row_group(self) -> None:
        if self._waiting:
            rows = pa.concat_tables(self._waiting)
            # A row group has one dictionary. Given several, Parquet would spell every value out.
            self._writer.write_table(rows.unify_dictionaries() if self._has_free_text else rows)
            self._waiting.clear()


def _parquet_path(column: Column) -> str:
    """The name by which Parquet knows a column's values."""
    return f"{column.name}.list.element" if column.type.endswith("[]") else column.name


def _has_dictionary(table: Table, column: Column, is_small: bool) -> bool:
    """Whether a column is stored with a dictionary, which suits few values in no pattern. Others are plain."""
    if column.labels is not None or column.is_free_text:
        return True
    if is_small:
        return False
    if table.name == "plays":
        # A turn's other numbers repeat in patterns, which compress about as well and are quicker to write.
        return column.name == "cards_left"
    return column.type == "INTEGER" and column.name != "seat"


def _codec(table: Table, column: Column) -> str:
    """zstd, but for the long columns in which it would save few bytes for its time."""
    if table.name == "plays" and column.name in ("deal_id", "turn", "seat", "cards_left", "wilds"):
        return "lz4"
    return "zstd"
