"""Finding the joins that mix several datasets, whose deals have the same ids."""

from collections.abc import Collection, Iterator
from typing import Any

from simulator.language import Message
from simulator.sql.syntax import Node

_IDS = {"deal_id", "match_id"}


def notes_on_joins(query: Node, views: Collection[str]) -> Iterator[Message]:
    """A warning for each of the `views` that is joined to others by an id, without `dataset`.

    A view that is joined to itself gets none, since that is how one dataset's deals are set beside another's.
    """
    for join in _nodes(query, "JOIN"):
        view = join["right"].get("table_name", "").lower()
        joined_to = {table["table_name"].lower() for table in _nodes(join["left"], "BASE_TABLE")}
        if view not in views or view in joined_to or joined_to.isdisjoint(views):
            continue
        compared = [column["column_names"][-1] for column in _nodes(join["condition"], "COLUMN_REF")]
        keys = {name.lower() for name in (*join["using_columns"], *compared)}
        if keys & _IDS and "dataset" not in keys:
            yield Message(
                "warning: the join with {view} mixes rows of different datasets, which share their ids;"
                " join on dataset too, as in: using (dataset, {key})",
                view=view,
                key=min(keys & _IDS),
            )


def _nodes(part: Any, kind: str) -> Iterator[Node]:
    """The nodes of one type in a part of a tree, at any depth."""
    if isinstance(part, dict):
        if part.get("type") == kind:
            yield part
        part = list(part.values())
    if isinstance(part, list):
        for inner in part:
            yield from _nodes(inner, kind)
