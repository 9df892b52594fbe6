"""Running users' statements and conditions with ranks compared by strength.

SQL that needs no change runs exactly as it was typed.
"""

import logging
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from simulator.errors import InputError
from simulator.language import Message, said
from simulator.schema.columns import Table, Twin
from simulator.sql.comparisons import Comparisons, refusal
from simulator.sql.mixing import MixingCheck, TellApart
from simulator.sql.rewriter import Rewriter
from simulator.sql.scopes import Field, Scope, as_table, view_fields
from simulator.sql.syntax import (
    TOO_DEEP,
    Node,
    expression_text,
    parse_expression,
    parse_query,
    query_text,
    split_statements,
)

if TYPE_CHECKING:
    import duckdb

log = logging.getLogger("paipu")

Parameters = Sequence[Any] | dict[str, Any] | None

_CREATES = re.compile(
    r'\bcreate\s+(?:or\s+replace\s+)?(?:temp\w*\s+)?(?:table|view)\s+(?:if\s+not\s+exists\s+)?"?(\w+)', re.I
)
_QUOTED_OR_COMMENT = re.compile(r"""'[^']*'|"[^"]*"|\$\$.*?\$\$|--[^\n]*|/\*.*?\*/""", re.DOTALL)
_COMPARES = (
    r'(?:(?:[<>]=?|\b(?:min|max|greatest|least)\s*\()\s*(?:\w+\.)?"?{0}\b|\b{0}"?\s*(?:[<>]|between\b))'
)


class RankAwareSql:
    """Rewrites SQL on `views`, and on the tables and views that the SQL itself creates from them.

    `kinds` are the game's kinds of play, which a query may also name in Chinese. `tell_apart` is given where
    several datasets are open, and a query that would mix them by accident is then refused.
    """

    def __init__(
        self, views: Mapping[str, Table], kinds: Sequence[str], tell_apart: TellApart | None = None
    ) -> None:
        self._kinds = kinds
        self._tell_apart = tell_apart
        self._tables = {name: view_fields(view, tell_apart is not None) for name, view in views.items()}

    def run(
        self, connection: "duckdb.DuckDBPyConnection", sql: str, parameters: Parameters = None
    ) -> "duckdb.DuckDBPyRelation":
        """Run one or more statements, and return the result of the last."""
        import duckdb

        _refuse_chinese_punctuation(sql)
        comparisons = Comparisons(self._kinds, _by_name(parameters))
        try:
            statements = [self._statement(text, query, comparisons) for text, query in _statements_of(sql)]
        except RecursionError:
            raise InputError(TOO_DEEP) from None
        _log_notes(comparisons)
        try:
            return connection.sql("\n;".join(statements) if comparisons.edits else sql, params=parameters)
        except duckdb.BinderException as error:
            # A rank's strength takes its deal and kind, which a grouped query may have left behind.
            if re.search(r'"(deal_id|dataset|\w*kind)" must appear in the GROUP BY', str(error)):
                for twin in comparisons.twins:
                    if twin.order.depends_on_deal:
                        raise refusal(twin) from None
            raise

    def result_twins(self, sql: str) -> dict[str, Twin]:
        """For each column of ranks that the last query of `sql` gives, the twin of their source."""
        statements = _statements_of(sql)
        query = statements[-1][1] if statements else None
        if query is None:
            return {}
        result = Rewriter(Comparisons(self._kinds, {})).query(query, Scope(tables=self._tables))
        return {field.name: field.ranks.twin for field in result if field.name and field.ranks}

    def expression(self, text: str, row: Table) -> tuple[str, Twin | None]:
        """An expression on a row of `row`, rewritten. If its values are ranks, their twin comes with it."""
        comparisons = Comparisons(self._kinds, {})
        scope = Scope(tables=self._tables).inner(as_table(view_fields(row), row.name))
        try:
            node = parse_expression(text)
            ranks = Rewriter(comparisons).expression(node, scope)
        except RecursionError:
            raise InputError(TOO_DEEP) from None
        _log_notes(comparisons)
        return expression_text(node) if comparisons.edits else text, ranks.twin if ranks else None

    def _statement(self, text: str, query: Node | None, comparisons: Comparisons) -> str:
        """One statement, rewritten. DuckDB gives trees only of queries, so others are searched for those."""
        if query:
            return self._query(text, query, comparisons)[0]
        parts = []
        results = []
        for part, inner_query in _split_at_queries(text):
            if inner_query:
                part, result = self._query(part, inner_query, comparisons)
                results.append(result)
            else:
                self._refuse_comparisons(part)
            parts.append(part)
        if created := _CREATES.search(text):
            self._tables = self._tables | {created[1].lower(): results[-1] if results else [Field(None)]}
        return "\n".join(parts)

    def _query(self, text: str, query: Node, comparisons: Comparisons) -> tuple[str, list[Field]]:
        """A query's text after rewriting, and the columns of its result."""
        mixing = MixingCheck(self._tell_apart)
        edits = comparisons.edits
        result = Rewriter(comparisons, mixing).query(query, Scope(tables=self._tables))
        mixing.finish()
        return query_text(query) if comparisons.edits > edits else text, result

    def _refuse_comparisons(self, text: str) -> None:
        """Refuse text that has no tree, such as that of a `pivot` or a `delete`, if it seems to compare ranks."""
        for table in self._tables.keys() & re.findall(r"\w+", text.lower()):
            for field in self._tables[table]:
                pattern = _COMPARES.format(re.escape(field.name or ""))
                if field.ranks and re.search(pattern, text.replace("<>", "!="), re.I):
                    raise refusal(field.ranks.twin)


def _refuse_chinese_punctuation(sql: str) -> None:
    """DuckDB takes it for part of a name, so `avg(gain)，tribute` would give one column and no error."""
    if sign := re.search("[，‘’]", _QUOTED_OR_COMMENT.sub("", sql)):
        raise InputError(
            Message(
                "the query has the Chinese sign {sign}; type commas and quotes as in English", sign=sign[0]
            )
        )


def _log_notes(comparisons: Comparisons) -> None:
    for note in dict.fromkeys(comparisons.notes):
        log.warning("%s", said(note))


def _statements_of(sql: str) -> list[tuple[str, Node | None]]:
    """Each statement, with its tree if it is a query. Empty for bad syntax, which DuckDB reports when it runs."""
    import duckdb

    if query := parse_query(sql):
        return [(sql, query)]
    try:
        return [(text, parse_query(text)) for text in split_statements(sql)]
    except duckdb.Error:
        return []


def _split_at_queries(statement: str) -> Iterator[tuple[str, Node | None]]:
    """The parts of a statement such as `create table t as QUERY`, in order. A query comes with its tree."""
    import duckdb

    text = statement.encode()  # The tokens' places count bytes.
    starts = [start for start, _ in duckdb.tokenize(statement)]
    tokens = [
        text[start:end].strip().lower() for start, end in zip(starts, [*starts[1:], len(text)], strict=True)
    ]
    done = 0
    for index, start in enumerate(starts):
        is_delete = tokens[index - 1] == b"delete"
        if start >= done and tokens[index] in (b"select", b"with", b"from") and not is_delete:
            closing = _closing_bracket(tokens, index)
            end = starts[closing] if closing < len(starts) else len(text)
            if query := parse_query(text[start:end].decode()):
                yield text[done:start].decode(), None
                yield text[start:end].decode(), query
                done = end
    yield text[done:].decode(), None


def _closing_bracket(tokens: Sequence[bytes], start: int) -> int:
    """The place of the first bracket after `start` that was opened before it, or else of the end."""
    depth = 0
    for index in range(start, len(tokens)):
        depth += (tokens[index] == b"(") - (tokens[index] == b")")
        if depth < 0:
            return index
    return len(tokens)


def _by_name(parameters: Parameters) -> dict[str, Any]:
    """The values of placeholders by the names that a tree gives them. Those in a list are numbered from 1."""
    if isinstance(parameters, dict):
        return {str(name).lower(): value for name, value in parameters.items()}
    values = parameters if isinstance(parameters, list | tuple) else []
    return {str(number): value for number, value in enumerate(values, 1)}
