"""Taking a query's rows, and saving results in the format that a file's ending names."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import duckdb

from analytics.cli.output import Rows, as_one_table, frame_rows, write_csv
from simulator.errors import unknown
from simulator.files.atomic import check_replaceable, draft_of, text_draft_of
from simulator.language import Message

if TYPE_CHECKING:
    import pandas as pd

TABLES_ENDINGS = (".xlsx", ".csv")


def rows_of(result: duckdb.DuckDBPyRelation) -> Iterator[tuple[Any, ...]]:
    """Stream a query's rows."""
    # The first row is fetched at once, so that a failing query prints no header.
    rows = result.iter_rows()
    return chain(list(islice(rows, 1)), rows)


def checked_ending(out: str, endings: Sequence[str]) -> str:
    """Check that `out` is a new file with one of the `endings`, and return its ending.

    Commands call it before their work too, so that none is done for a file that cannot be written.
    """
    ending = Path(out).suffix.lower()
    if ending not in endings:
        raise unknown(Message("file ending"), ending, endings)
    check_replaceable(out)
    return ending


def save_result(result: duckdb.DuckDBPyRelation, out: str) -> None:
    """Save a query's rows as Parquet, CSV or a workbook."""
    ending = checked_ending(out, (".parquet", ".csv", ".xlsx"))
    if ending == ".parquet":
        with draft_of(out) as draft:
            result.to_parquet(str(draft))
    elif ending == ".xlsx":
        from simulator.files.workbook import write_workbook

        write_workbook(out, {"result": (result.columns, rows_of(result))})
    else:
        _save_csv(out, result.columns, rows_of(result))


def save_tables(tables: "Mapping[str, pd.DataFrame]", out: str) -> None:
    """Save named tables as a workbook with a sheet for each, or as one CSV table."""
    if checked_ending(out, TABLES_ENDINGS) == ".xlsx":
        from simulator.files.workbook import write_workbook

        write_workbook(
            out, {name: (list(frame.columns), frame_rows(frame)) for name, frame in tables.items()}
        )
    else:
        _save_csv(out, *as_one_table(tables))


def _save_csv(out: str, columns: Sequence[str], rows: Rows) -> None:
    # Without the byte order mark, Excel reads the file in the system's code page.
    with text_draft_of(out, encoding="utf-8-sig") as file:
        write_csv(file, columns, rows)
