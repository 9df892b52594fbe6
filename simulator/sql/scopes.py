"""Which columns each part of a query can see, and which of them hold ranks or ids."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from simulator.schema.columns import Table, Twin
from simulator.sql.syntax import Node, column_reference

IDS = ("deal_id", "match_id")
_ROW_KEYS = {
    "matches": ("match_id",),
    "deals": ("deal_id",),
    "tricks": ("deal_id", "trick"),
    "tributes": ("deal_id", "payer"),
    **dict.fromkeys(("hands", "opening_hands", "seats"), ("deal_id", "seat")),
    **dict.fromkeys(("plays", "positions", "bombs"), ("deal_id", "turn")),
}
"""The columns in which no two rows of a view agree, within one dataset."""


@dataclass(frozen=True)
class Ranks:
    """What is known of an expression whose values are ranks."""

    twin: Twin
    """That of the view's column from which the values come."""
    deal: tuple["Field", ...] = ()
    """The columns that identify each value's deal, and then its play's kind if that counts. Empty if lost."""
    is_nested: bool = False
    """Each value holds ranks without being one, as a list does, or the expression stands for several columns."""
    has_other_text: bool = False
    """Some values may be no ranks, as in `coalesce(level, 'all')`."""

    @property
    def has_strength(self) -> bool:
        """Whether the query has all that it takes to tell how strong each rank is."""
        return not self.is_nested and (bool(self.deal) or not self.twin.order.depends_on_deal)

    def without_deal(self) -> "Ranks":
        return replace(self, deal=())


@dataclass(eq=False)
class Rows:
    """The rows of a table in a `from` clause, where several datasets are open."""

    fixed: set[str] = field(default_factory=set)
    """The columns of the view `datasets` that have one value in them all."""
    joined_to: "Rows | None" = None

    def joined(self) -> "Rows":
        """What stands for these rows and for all that are joined to them on `dataset`."""
        return self.joined_to.joined() if self.joined_to else self

    def join(self, other: "Rows") -> None:
        ours = self.joined()
        theirs = other.joined()
        if ours is not theirs:
            ours.fixed |= theirs.fixed
            theirs.joined_to = ours


@dataclass(frozen=True, eq=False)
class Key:
    """What is known of a column that tells which deal, match or dataset a row is of."""

    view: str
    column: str
    """Where its values come from: one of `IDS`, or a column of the view `datasets`."""
    rows: Rows
    row_key: tuple["Field", ...] = ()
    """The columns in which no two of the rows agree, within one dataset. Empty if they are not known."""
    source: object = None
    """The same for this column in two uses of one table."""

    @property
    def is_id(self) -> bool:
        return self.column in IDS


@dataclass(eq=False)
class Field:
    """A column of a table in a `from` clause, or of a query's result."""

    name: str | None
    """None stands for any number of columns of which nothing is known, such as those of a file."""
    ranks: Ranks | None = None
    table: str = ""
    origin: object = field(default_factory=object)
    """The same for two fields of which one is a plain copy of the other."""
    holds_kinds: bool = False
    """Its values are kinds of play."""
    labels: Sequence[str] = ()
    """The only values that it can hold, if its view lists them and they are no ranks."""
    key: Key | None = None

    def is_named(self, name: str) -> bool:
        return self.name is not None and self.name.lower() == name.lower()

    def reference(self) -> Node:
        """The expression that reads the column."""
        return column_reference(*filter(None, [self.table, self.name]))


@dataclass
class Scope:
    """The names that an expression can use."""

    outer: "Scope | None" = None
    tables: dict[str, list[Field]] = field(default_factory=dict)
    """The views and the queries of `with` clauses, by name in lower case."""
    fields: list[Field] = field(default_factory=list)
    """Every column of the `from` clause."""
    star: list[Field] = field(default_factory=list)
    """Those that `*` selects: a column that a join shares is there once."""
    aliases: list[Field] = field(default_factory=list)
    """The named expressions of the select list."""
    is_grouped: bool = False
    """The query has a `group by`, so its windows see groups and not the rows of single deals."""

    def inner(self, fields: Sequence[Field] = ()) -> "Scope":
        """A scope inside this one, with these columns of its own."""
        return Scope(self, dict(self.tables), list(fields), list(fields))

    def find(self, names: Sequence[str]) -> Field | None:
        """The column that a name means, which may follow the name of its table."""
        *table, name = names
        candidates = self._fields_of(table[-1]) if table else [*self.star, *self.aliases]
        for candidate in candidates:
            if candidate.is_named(name):
                return candidate
        return self.outer.find(names) if self.outer else None

    def expand(self, star: Node) -> list[Field]:
        """The columns that `*` or `columns(...)` takes. For a lambda or a list, all that it might take."""
        fields = self._fields_of(star["relation_name"]) if star["relation_name"] else self.star
        for name in star["exclude_list"]:
            fields = [kept for kept in fields if not kept.is_named(name)]
        for column in star["qualified_exclude_list"]:
            excluded = self.find([column["table"], column["column"]])
            fields = [kept for kept in fields if kept is not excluded]
        if not star["expr"]:
            return fields
        try:
            pattern = re.compile(star["expr"]["literal"]["text"])
        except (KeyError, re.error):
            return [Field(None), *fields]
        return [kept for kept in fields if kept.name is None or pattern.search(kept.name)]

    def _fields_of(self, table: str) -> list[Field]:
        return [own for own in self.fields if own.table.lower() == table.lower()]


def view_fields(view: Table, several_datasets: bool = False) -> list[Field]:
    """The columns of a view, which begin with `dataset` if several are open together."""
    columns = [*view.shown, *view.twins()]
    names = ["dataset"] * several_datasets + [column.name for column in columns]
    fields = {name: Field(name, holds_kinds=name == "kind" or name.endswith("_kind")) for name in names}
    for column in columns:
        if column.type == "VARCHAR" and not column.twin:
            fields[column.name].labels = column.labels or ()
        if column.twin:
            needed = ["deal_id", "dataset", column.twin.kind_column]
            deal = tuple(fields[name] for name in needed if name in fields)
            fields[column.name].ranks = Ranks(column.twin, deal if "deal_id" in fields else ())
    rows = Rows()
    row_key = tuple(fields[name] for name in _ROW_KEYS.get(view.name, ()) if several_datasets)
    for name in fields:
        if several_datasets and (name in ("dataset", *IDS) or view.name == "datasets"):
            fields[name].key = Key(view.name, name, rows, row_key)
    return list(fields.values())


def as_table(result: Sequence[Field], table: str, new_names: Sequence[str] = ()) -> list[Field]:
    """A query's result as the columns of a table in a `from` clause, the first of them under `new_names`."""
    fields: list[Field] = []
    for index, column in enumerate(result):
        name = new_names[index] if index < len(new_names) and column.name is not None else column.name
        repeats = sum(earlier.is_named(name) for earlier in result[:index]) if name and not new_names else 0
        name = f"{name}_{repeats}" if repeats else name
        fields.append(Field(name, table=table, holds_kinds=column.holds_kinds, labels=column.labels))
    copies = {column.origin: own for column, own in zip(result, fields, strict=True)}
    # Each use of a table has rows of its own, as the two sides of a self-join do.
    own_rows: dict[Rows, Rows] = {}
    for column, own in zip(result, fields, strict=True):
        if column.key:
            rows = column.key.rows.joined()
            rows = own_rows.setdefault(rows, Rows(set(rows.fixed)))
            is_whole = all(part.origin in copies for part in column.key.row_key)
            row_key = tuple(copies[part.origin] for part in column.key.row_key if is_whole)
            own.key = replace(column.key, rows=rows, row_key=row_key, source=column.origin)
    for column, own in zip(result, fields, strict=True):
        if column.ranks and all(needed.origin in copies for needed in column.ranks.deal):
            own.ranks = replace(
                column.ranks, deal=tuple(copies[needed.origin] for needed in column.ranks.deal)
            )
        elif column.ranks:
            own.ranks = column.ranks.without_deal()
    return fields


def either(choices: Sequence[Ranks | None]) -> Ranks | None:
    """What is known of a value that is one of several, as that of a `case` is. None stands for other values."""
    known = [ranks for ranks in choices if ranks]
    if not known:
        return None
    first = max(known, key=lambda ranks: ranks.twin.order.depends_on_deal)
    origins = {
        tuple(needed.origin for needed in ranks.deal) for ranks in known if ranks.twin.order.depends_on_deal
    }
    return Ranks(
        first.twin,
        first.deal if len(origins) == 1 else (),
        is_nested=any(ranks.is_nested for ranks in known),
        has_other_text=len(known) < len(choices) or any(ranks.has_other_text for ranks in known),
    )
