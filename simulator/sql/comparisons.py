"""Rewriting one comparison or sort key, so that it takes ranks by their strength and not by the alphabet."""

import operator
import unicodedata
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from simulator.cards import DECK
from simulator.cards.kinds import kind_named
from simulator.cards.names import listed
from simulator.errors import InputError
from simulator.language import Message, said
from simulator.schema.columns import Twin
from simulator.schema.literals import literal
from simulator.schema.ranks import DEAL_LEVEL
from simulator.sql.scopes import Ranks, either
from simulator.sql.syntax import Node, build_expression, overwrite

ORDER_SIGNS = {
    "COMPARE_LESSTHAN": "<",
    "COMPARE_LESSTHANOREQUALTO": "<=",
    "COMPARE_GREATERTHAN": ">",
    "COMPARE_GREATERTHANOREQUALTO": ">=",
}
_TESTS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_MIRRORED = str.maketrans("<>", "><")
_OTHER_SPELLINGS = {"11": "J", "12": "Q", "13": "K", "14": "A", "小王": "B", "大王": "R"}


class Operand(NamedTuple):
    """An expression, with what is known of its ranks if it holds any."""

    node: Node
    ranks: Ranks | None


def refusal(twin: Twin) -> InputError:
    """The error for a use of ranks that cannot be made to go by strength."""
    return InputError(
        Message(
            "ranks are text, and would be compared alphabetically here; use {twin}, their strength as a number",
            twin=twin.name,
        )
    )


class Comparisons:
    """Edits the nodes of one statement's tree, given the game's `kinds` and the placeholders' values by name."""

    def __init__(self, kinds: Sequence[str], parameters: Mapping[str, Any]) -> None:
        self._kinds = kinds
        self._parameters = parameters
        self.edits = 0
        self.twins: list[Twin] = []
        """Those of the ranks that the edits so far were about."""
        self.notes: list[str] = []
        """What the user should be told about the constants."""

    def order_comparison(self, node: Node, sign: str, left: Operand, right: Operand) -> None:
        """Rewrite `node`, which is `left sign right`."""
        ranks = either([left.ranks, right.ranks])
        if ranks is None:
            return
        if left.ranks is None:
            left, right, sign = right, left, sign.translate(_MIRRORED)
        if right.node["class"] == "CONSTANT" and not ranks.twin.order.depends_on_deal and ranks.has_strength:
            self._list_ranks(node, sign, left, right.node, ranks.twin)
        else:
            one, other = (self._strength_among(operand, [left, right]) for operand in (left, right))
            self._edit(node, build_expression(f"one {sign} other", one=one, other=other), ranks.twin)

    def equality(self, ranks: Ranks | None, values: Sequence[Node], *, wants_a_match: bool) -> None:
        """Spell the constants that ranks are tested against as the data does, such as `T` for 10.

        If the test `wants_a_match`, a constant that is no rank gets a note, and it is refused if none is one.
        """
        if ranks is None or ranks.is_nested:
            return
        known = DECK if ranks.twin.order.of_cards else list(ranks.twin.order.numbers)
        complaints = []
        for node in values:
            typed = self._constant(node)
            if typed is None or typed in (*known, ""):
                continue
            if _spelling(typed) in known:
                self._edit(node, _constant_for(node, self._rank_named(typed, ranks.twin)), ranks.twin)
            elif wants_a_match and not ranks.has_other_text:
                complaints.append(_no_rank(typed, ranks.twin))
        if len(complaints) == len(values) > 0:
            raise InputError(complaints[0])
        self.notes += complaints

    def equality_of_kinds(self, labels: Sequence[str], values: Sequence[Node]) -> None:
        """Spell the constants that kinds of play are tested against as the data does, such as `pair` for 对子.

        A column has `labels` of its own if it holds more than the game's kinds.
        """
        for node in values:
            typed = self._constant(node)
            kind = kind_named(typed, self._kinds) if isinstance(typed, str) else None
            if kind not in (None, typed):
                overwrite(node, _constant_for(node, str(kind)))
                self.edits += 1
        self.equality_of_labels(labels or self._kinds, values)

    def equality_of_labels(self, labels: Sequence[str], values: Sequence[Node]) -> None:
        """Note the constants that a column with these `labels` is tested against, and can never hold."""
        for typed in map(self._constant, values):
            if typed is not None and typed not in labels:
                self.notes.append(_no_label(typed, labels))

    def extreme(self, node: Node, name: str, operands: Sequence[Operand]) -> None:
        """Rewrite `node`, a call of `greatest` or `least`."""
        ranks = either([operand.ranks for operand in operands])
        if ranks is None:
            return
        # Structs compare by their first field.
        candidates = {
            f"candidate_{index}": build_expression(
                "if(value is null, null, {'number': number, 'rank': value::varchar})",
                number=self._strength_among(operand, operands),
                value=self._spelt(operand, ranks.twin),
            )
            for index, operand in enumerate(operands)
        }
        template = f"struct_extract({name}({', '.join(candidates)}), 'rank')"
        self._edit(node, build_expression(template, **candidates), ranks.twin)

    def make_key(self, operand: Operand) -> None:
        """Rewrite an argument by which an aggregate picks a row. Level ranks of different deals tie by face."""
        if operand.ranks:
            face = _face_value(operand.node, operand.ranks)
            key = build_expression(
                "100 * number + face", number=_strength(operand.node, operand.ranks), face=face
            )
            self._edit(operand.node, key, operand.ranks.twin)

    def sort_keys(self, operand: Operand, *, picks_rows: bool) -> list[Node]:
        """The keys to sort by before the operand itself.

        Ranks that have lost their deal are listed by face value, unless the order `picks_rows`, as with `limit`.
        """
        node, ranks = operand
        if ranks is None or (ranks.is_nested and not picks_rows):
            return []
        keys = [_face_value(node, ranks)]
        if not ranks.has_strength and picks_rows:
            raise refusal(ranks.twin)
        if ranks.has_strength and ranks.twin.order.depends_on_deal:
            keys.insert(0, _strength(node, ranks))
        self.edits += 1
        self.twins.append(ranks.twin)
        return keys

    def _list_ranks(self, node: Node, sign: str, column: Operand, constant: Node, twin: Twin) -> None:
        """Rewrite a comparison with a constant as a list of the ranks that pass it, unless it is right as it is."""
        typed = self._constant(constant)
        if typed is None:
            return
        bound = self._rank_named(typed, twin)
        numbers = twin.order.numbers
        passes = _TESTS[sign]
        passing = [rank for rank in numbers if passes(numbers[rank], numbers[bound])]
        if typed == bound and passing == [rank for rank in numbers if passes(rank, bound)]:
            return
        template = f"value in ({', '.join(map(literal, passing))})" if passing else "value <> value"
        self._edit(node, build_expression(template, value=column.node), twin)

    def _strength_among(self, operand: Operand, operands: Sequence[Operand]) -> Node:
        """An operand's strength. A level or a constant is taken as it would stand in the other operand's deal."""
        if operand.ranks and (operand.ranks.twin.order.depends_on_deal or operand.ranks.is_nested):
            return _strength(operand.node, operand.ranks)
        ranks = either([other.ranks for other in operands])
        assert ranks is not None
        if operand.ranks or self._constant(operand.node) is not None:
            return _strength(self._spelt(operand, ranks.twin), ranks)
        # Only the rows will show whether this expression holds ranks.
        text = build_expression("value::varchar", value=operand.node)
        complaint = literal(said(refusal(ranks.twin)))
        template = f"if(value is not null and face is null, error({complaint}), number)"
        return build_expression(
            template, value=text, face=_face_value(text, ranks), number=_strength(text, ranks)
        )

    def _spelt(self, operand: Operand, twin: Twin) -> Node:
        """The operand, or if it is a constant, the rank that it names."""
        typed = self._constant(operand.node)
        return operand.node if typed is None else _constant_for(operand.node, self._rank_named(typed, twin))

    def _rank_named(self, typed: str | int, twin: Twin) -> str:
        """The rank, or where the column holds cards the card, that a constant names."""
        rank = str(typed) if typed in twin.order.numbers else _spelling(typed)
        if rank not in twin.order.numbers and not (twin.order.of_cards and rank in DECK):
            raise InputError(_no_rank(typed, twin))
        if rank != str(typed):
            self.notes.append(
                Message("{typed} is read as the rank {rank}.", typed=repr(typed), rank=repr(rank))
            )
        return rank

    def _constant(self, node: Node) -> str | int | None:
        """The text or whole number that an expression is, as a literal or a parameter. None for all else."""
        if node["class"] == "PARAMETER":
            value = self._parameters.get(node["identifier"].lower())
            return value if isinstance(value, str | int) else None
        if node["class"] != "CONSTANT":
            return None
        literal = node["literal"]
        if literal["kind"] == "INTEGER" and literal["text"].isdecimal():
            return int(literal["text"])
        return literal.get("text", "") if literal["kind"] == "STRING" else None

    def _edit(self, node: Node, new: Node, twin: Twin) -> None:
        overwrite(node, new)
        self.edits += 1
        self.twins.append(twin)


def _face_value(value: Node, ranks: Ranks) -> Node:
    return build_expression(ranks.twin.order.face_sql("value"), value=value)


def _strength(value: Node, ranks: Ranks) -> Node:
    """The expression for the number that the twin of `ranks` would give to `value`."""
    if not ranks.has_strength:
        raise refusal(ranks.twin)
    columns = {f"column_{index}": needed.reference() for index, needed in enumerate(ranks.deal)}
    deal = list(columns)
    kind = deal.pop() if ranks.twin.kind_column else None
    template = ranks.twin.order.number_sql("value", f"{DEAL_LEVEL}({', '.join(deal)})", kind)
    return build_expression(template, value=value, **columns)


def _constant_for(node: Node, text: str) -> Node:
    """A constant to stand for `node`. A parameter stays in it, since DuckDB refuses values that are not used."""
    template = f"if(value is null, null, {literal(text)})" if node["class"] == "PARAMETER" else literal(text)
    return build_expression(template, value=node)


def _spelling(typed: str | int) -> str:
    """A rank or a card as the data spells it."""
    word = unicodedata.normalize("NFKC", str(typed)).strip().upper().replace("10", "T")
    return _OTHER_SPELLINGS.get(word, word)


def _no_label(typed: str | int, labels: Sequence[str]) -> Message:
    return Message(
        "{typed} matches no row, since the column holds only {labels}",
        typed=repr(typed),
        labels=listed(map(repr, labels)),
    )


def _no_rank(typed: str | int, twin: Twin) -> Message:
    facts = {"typed": repr(typed), "twin": twin.name}
    if twin.order.of_cards:
        return Message(
            "{typed} is no card, as 'ST' or 'HR' is; {twin} has a card's strength as a number", **facts
        )
    if any(len(rank) > 1 for rank in twin.order.numbers):
        return _no_label(typed, list(twin.order.numbers))
    ranks = " ".join(twin.order.numbers)
    return Message("{typed} is none of the ranks {ranks}; {twin} has them as numbers", ranks=ranks, **facts)
