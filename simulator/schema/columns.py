"""How a table is described: once, for the kernels' buffers, the files, the views and the docs."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from simulator.schema.ranks import DEAL_LEVEL, RankOrder

NULL = -1
"""What a kernel writes for a missing value, in a column that is `optional`."""

DEAL_IDS_PER_MATCH = 10_000
"""A match's deals have the ids `match_id * 10,000 + deal_no`, so that no shard waits for another."""


@dataclass(frozen=True)
class Twin:
    """Marks a column of ranks or levels, and describes the column that holds the same as numbers."""

    name: str
    doc: str
    order: RankOrder
    kind_column: str | None = None
    """The column that holds the play's kind, where the order depends on it."""


@dataclass(frozen=True)
class Column:
    """A column of a view, of the Parquet files, or of both."""

    name: str
    type: str
    """The SQL type in the view."""
    doc: str
    labels: Sequence[Any] | None = None
    """The values that the column can take. A kernel writes the index of one."""
    optional: bool = False
    """The engine may write NULL here."""
    sql: str | None = None
    """The expression that derives the column from stored ones. A derived column is not in the files."""
    from_row: Callable[[Mapping[str, Any]], Any] | None = None
    """For a column that is stored but not in the view: its value, given the view's row."""
    twin: Twin | None = None
    """Set for a column of ranks or levels."""

    @property
    def is_free_text(self) -> bool:
        return self.type == "VARCHAR" and self.labels is None


@dataclass(frozen=True)
class Table:
    """A view, and the files behind it if it is stored."""

    name: str
    doc: str
    columns: tuple[Column, ...]
    dense: bool = False
    """Records never leave a value out, so only `optional` columns need room for nulls in the files."""

    @property
    def stored(self) -> list[Column]:
        """The columns of the files."""
        return [column for column in self.columns if column.sql is None]

    @property
    def shown(self) -> list[Column]:
        """The columns of the view that the table lists itself. The view ends with the `twins`."""
        return [column for column in self.columns if column.from_row is None]

    def twins(self, level: str = f"{DEAL_LEVEL}(deal_id)") -> list[Column]:
        """The numeric twins that are not among the `columns`. `level` is the SQL for the deal's level."""
        listed = {column.name for column in self.columns}
        twins = []
        for column in self.columns:
            twin = column.twin
            if twin is not None and twin.name not in listed:
                sql = twin.order.number_sql(column.name, level, twin.kind_column)
                twins.append(Column(twin.name, "INTEGER", twin.doc, sql=sql))
        return twins

    def select_list(self, level: str = f"{DEAL_LEVEL}(deal_id)") -> str:
        """The SQL that turns the stored columns into the view's. `level` is as in `twins`."""
        columns = [*self.shown, *self.twins(level)]
        return ", ".join(
            f'({column.sql or column.name})::{column.type} as "{column.name}"' for column in columns
        )
