"""Printing and saving the result of a user's query."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import Any

import duckdb

from analytics.cli.output import write_csv
from analytics.dataset import Dataset
from simulator.errors import InputError, unknown


@contextmanager
def query_errors(run: Dataset) -> Iterator[None]:
    """DuckDB runs a query only as its rows are taken, so that is when many mistakes show."""
    try:
        yield
    except duckdb.InterruptException:
        raise KeyboardInterrupt from None
    except duckdb.Error as error:
        raise run._query_error(error) from None


def rows_of(result: duckdb.DuckDBPyRelation) -> Iterator[tuple[Any, ...]]:
    # The first row is fetched at once, so that a failing query prints no header.
    rows = result.iter_rows()
    return chain(list(islice(rows, 1)), rows)


def save_result(result: duckdb.DuckDBPyRelation, out: str) -> None:
    path = Path(out).absolute()
    if path.suffix.lower() not in (".parquet", ".csv"):
        raise unknown("file ending", path.suffix, [".parquet", ".csv"])
    if path.exists():
        raise InputError(f"{out} exists already; remove it, or name a new file")
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        if path.suffix.lower() == ".parquet":
            result.to_parquet(str(draft))
        else:
            with draft.open("w", encoding="utf-8", newline="") as file:
                write_csv(file, result.columns, rows_of(result))
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
