"""A vocabulary for cards in SQL: the macros that both games have. Each game's `views/sql.py` adds its own.

Cards are text as in the views, such as `S3 H3 DT`. No suit has the letter of a rank, so letters can be counted.
A macro whose name starts with `_` only serves the others.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from simulator.cards import PLAIN_RANKS, RANKS
from simulator.cards.notation import KIND_WORDS
from simulator.language import say
from simulator.schema.literals import literal


@dataclass(frozen=True)
class Macro:
    """A function in SQL. `parameters` are separated by commas."""

    name: str
    parameters: str
    doc: str
    sql: str

    @property
    def is_public(self) -> bool:
        return not self.name.startswith("_")

    def statement(self) -> str:
        """The SQL that defines the macro."""
        return f"create or replace macro {self.name}({self.parameters}) as {self.sql};"


def counting_macros(bomb_size: int) -> list[Macro]:
    """The macros that count cards, in a game whose smallest bomb has `bomb_size` cards."""
    no_rank = say("the ranks are 2 to 9, T, J, Q, K, A, and B and R for the jokers; this is none: ")
    return [
        Macro(
            "_checked_rank",
            "typed",
            "A rank as the views write it, from one as people type it.",
            f"""case
                when upper(typed::varchar) in {literal(list(RANKS))} then upper(typed::varchar)
                when typed::varchar = '10' then 'T'
                when typed is not null then error({literal(no_rank)} || typed::varchar)
            end""",
        ),
        Macro(
            "_count",
            "cards, letter",
            "How often a rank's letter stands in the cards.",
            "(strlen(cards) - strlen(replace(cards, letter, '')))::integer",
        ),
        Macro(
            "_rank_counts",
            "cards",
            "A list of how many cards there are of each rank from 2 to A.",
            f"if(cards is null, null, [_count(cards, _rank) for _rank in {literal(list(PLAIN_RANKS))}])",
        ),
        Macro(
            "_lacking",
            "cards, ranks, width",
            "How many more cards it takes to hold `width` of each of the `ranks`, such as '789'.",
            "list_sum([greatest(width - _count(cards, _rank), 0) for _rank in string_split(ranks, '')])",
        ),
        Macro("card_count", "cards", "How many cards there are.", "((strlen(cards) + 1) // 3)::integer"),
        Macro(
            "rank_count",
            "cards, rank",
            "How many cards are of a rank such as `'A'`, at face value. The jokers are `'B'` and `'R'`.",
            "_count(cards, _checked_rank(rank))",
        ),
        Macro(
            "set_count",
            "cards, size",
            "How many ranks are held exactly `size` times, at face value, jokers aside. A size of 2 counts pairs.",
            "len([_held for _held in _rank_counts(cards) if _held = size])::integer",
        ),
        Macro(
            "bomb_count",
            "cards",
            "How many ranks make a natural bomb, as in `hands.natural_bombs`.",
            f"len([_held for _held in _rank_counts(cards) if _held >= {bomb_size}])::integer",
        ),
    ]


def rows_of_ranks(in_a_row: str, length: int) -> str:
    """An SQL list of every stretch of `length` ranks of `in_a_row`."""
    return literal([in_a_row[start : start + length] for start in range(len(in_a_row) - length + 1)])


def by_kind_sql(tests: Mapping[str, str], bombs: Sequence[str]) -> str:
    """The SQL that picks one of `tests` by the parameter `kind`, which may be typed in either language.

    The kind `ladder` stands for any of the `bombs`. An unknown kind is an error.
    """
    tests = {**tests, "ladder": " or ".join(f"({tests[kind]})" for kind in bombs)}
    no_kind = say("the kinds are {kinds}; this is none: ", kinds=", ".join(tests))
    lines = ["case"]
    for kind, test in tests.items():
        lines.append(f"when lower(kind) in {literal(_names_of(kind, tests))}\nthen {test}")
    lines.append(f"when kind is not null then error({literal(no_kind)} || kind) end")
    return "\n".join(lines)


def _names_of(kind: str, kinds: Iterable[str]) -> list[str]:
    """The words for one of a game's `kinds`. A Chinese word for several of them means the first."""
    names = {kind: None, kind.replace("_", " "): None}
    for word, meanings in KIND_WORDS.items():
        if [meaning for meaning in meanings if meaning in kinds][:1] == [kind]:
            names[word] = None
    return list(names)
