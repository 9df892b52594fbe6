"""DuckDB's syntax trees, as `json_serialize_sql` gives them: parsing, printing and building.

An expression is a dict with a `class`. A query or a part of a `from` clause is a dict with only a `type`.
"""

import json
from collections.abc import Collection, Iterator
from copy import deepcopy
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any

from simulator.errors import InputError
from simulator.language import Message
from simulator.schema.literals import literal
from simulator.sql.causes import as_message

if TYPE_CHECKING:
    import duckdb

Node = dict[str, Any]

TOO_DEEP = Message("the SQL is nested too deeply")


def sealed_connection() -> "duckdb.DuckDBPyConnection":
    """A new, empty database that runs on the calling thread and can reach no file."""
    import duckdb

    return duckdb.connect(
        config={
            "threads": 1,
            "async_threads": 0,
            "enable_external_access": False,
            "autoinstall_known_extensions": False,
        }
    )


@cache
def _parser() -> "duckdb.DuckDBPyConnection":
    return sealed_connection()


@lru_cache(maxsize=64)  # A sweep asks the same of every cell.
def _call(function: str, text: str) -> str:
    """The result of one of DuckDB's functions from text to text."""
    # A literal and not a parameter, for which DuckDB would import pandas.
    with _parser().cursor() as connection:
        return connection.sql(f"select {function}({literal(text)})").fetchall()[0][0]


def _serialized(sql: str) -> Node:
    """DuckDB's answer for some SQL: its `statements`, or an `error` with an `error_message`."""
    if "\0" in sql or (not sql.isascii() and any("\ud800" <= letter <= "\udfff" for letter in sql)):
        raise InputError(Message("the SQL holds a character that is not text: {sql}", sql=ascii(sql)))
    return json.loads(_call("json_serialize_sql", sql))


def split_statements(sql: str) -> list[str]:
    """The text of each statement. Raises DuckDB's own error for bad syntax."""
    with _parser().cursor() as connection:
        return [statement.query for statement in connection.extract_statements(sql)]


def parse_query(sql: str) -> Node | None:
    """The tree of a single query. None for any other statement, and for bad syntax."""
    parsed = _serialized(sql)
    if parsed["error"] or len(parsed["statements"]) != 1:
        return None
    return parsed["statements"][0]["node"]


def query_text(query: Node) -> str:
    return _call("json_deserialize_sql", json.dumps({"statements": [{"node": query}]}))


def parse_expression(text: str) -> Node:
    """The tree of text that is one expression and nothing more, so that it may be put between brackets."""
    bare = _serialized(f"select {text}\n")
    if bare["error"]:
        cause = as_message(f"Parser Error: {bare['error_message'].splitlines()[0]}")
        raise InputError(Message("{cause} in: {sql}", cause=cause, sql=text))
    # Text that parses both with and without brackets cannot close them itself.
    query = parse_query(f"select (\n{text}\n)")
    items = bare["statements"][0]["node"].get("select_list", [])
    if query is None or len(items) != 1:
        raise InputError(Message("this is not a single SQL expression: {sql}", sql=text))
    return query["select_list"][0]


def expression_text(node: Node) -> str:
    query = deepcopy(_parsed_template("select 0"))
    query["select_list"] = [{**node, "alias": ""}]
    return query_text(query).removeprefix("SELECT ")


def build_expression(template: str, **parts: Node) -> Node:
    """The expression `template`, with a copy of each of `parts` wherever its name stands as a column."""
    return _filled(_parsed_template(f"select {template}")["select_list"][0], parts)


def select_all_from(query: Node) -> Node:
    """The query `select * from (QUERY)`."""
    outer = deepcopy(_parsed_template("select * from (select 0)"))
    outer["from_table"]["subquery"]["node"] = query
    return outer


@lru_cache(maxsize=256)
def _parsed_template(sql: str) -> Node:
    query = parse_query(sql)
    assert query is not None, sql
    return query


def _filled(part: Any, parts: dict[str, Node]) -> Any:
    """A copy of a part of a template, with `parts` in the place of the columns that have their names."""
    if isinstance(part, list):
        return [_filled(item, parts) for item in part]
    if not isinstance(part, dict):
        return part
    if part.get("class") == "COLUMN_REF" and part["column_names"][0] in parts:
        return {**deepcopy(parts[part["column_names"][0]]), "alias": ""}
    return {key: _filled(value, parts) for key, value in part.items()}


def column_reference(*names: str) -> Node:
    """The expression for a column, after its table's name if that is given."""
    return {**build_expression("name"), "column_names": list(names)}


def overwrite(node: Node, new: Node) -> None:
    """Make an expression into another in its place in the tree. It keeps its alias."""
    new = {**new, "alias": node.get("alias", "")}
    node.clear()
    node.update(new)


def inner_expressions(part: Any) -> Iterator[Node]:
    """The outermost expressions inside a node or a list."""
    for value in part.values() if isinstance(part, dict) else part:
        if isinstance(value, dict) and "class" in value:
            yield value
        elif isinstance(value, dict | list):
            yield from inner_expressions(value)


def calls_in(node: Node, outside: Collection[str] = ()) -> Iterator[str]:
    """The functions that an expression calls, but for windows, and not within a call of one of `outside`."""
    name = node["function_name"].lower() if node["class"] == "FUNCTION" else None
    if name:
        yield name
    if name not in outside and node["class"] != "SUBQUERY":
        for inner in inner_expressions(node):
            yield from calls_in(inner, outside)


def groups_by_all(select: Node) -> bool:
    return select["aggregate_handling"] == "FORCE_AGGREGATES"


def is_grouped(select: Node) -> bool:
    return bool(select["group_expressions"]) or groups_by_all(select)


def arguments_of(call: Node) -> list[Node]:
    return [argument["expression"] for argument in call["arguments"]]
