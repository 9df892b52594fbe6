"""What SQL from a file may do: read the dataset's views, and compute. Whatever is not listed here is refused."""

from collections.abc import Collection, Iterable
from typing import Any

from simulator.errors import InputError
from simulator.language import Message
from simulator.schema.macros import Macro
from simulator.schema.ranks import DEAL_LEVEL
from simulator.sql.syntax import TOO_DEEP, Node, parse_expression

_EXPRESSIONS = """
    BETWEEN CASE CAST COLLATE COLUMN_REF COMPARISON CONJUNCTION CONSTANT FUNCTION LAMBDA OPERATOR
    POSITIONAL_REFERENCE STAR SUBQUERY TYPE WINDOW
"""
_QUERY_PARTS = """
    SELECT_NODE SET_OPERATION_NODE RECURSIVE_CTE_NODE
    BASE_TABLE EMPTY EXPRESSION_LIST JOIN SUBQUERY TABLE_FUNCTION
    DISTINCT_MODIFIER LIMIT_MODIFIER ORDER_MODIFIER ASCENDING DESCENDING ORDER_DEFAULT
"""
_TABLE_FUNCTIONS = "generate_series range unnest"

_OPERATORS = "+ - * / // % ** ^ & | ~ << >> @ || && @> <@ ^@ ~~ ~~* ~~~ !~~ !~~* !__postfix"
_LOGIC = "if ifnull nullif greatest least typeof hash error"
_ARITHMETIC = """
    abs add subtract multiply divide mod fdiv fmod ceil ceiling floor round round_even trunc even sign
    pow power sqrt cbrt exp ln log log2 log10 pi sin cos tan tanh factorial gamma lgamma gcd lcm
    isfinite isinf isnan xor bit_count bin random
"""
_TEXT = """
    len length strlen char_length character_length lower upper lcase ucase trim ltrim rtrim lpad rpad
    left right substr substring reverse repeat replace translate concat concat_ws format printf
    contains starts_with ends_with prefix suffix strpos instr position ascii chr ord unicode md5
    split split_part str_split string_split string_to_array str_split_regex string_split_regex
    like_escape ilike_escape not_like_escape not_ilike_escape regexp_escape regexp_extract regexp_extract_all
    regexp_full_match regexp_matches regexp_replace regexp_split_to_array regexp_split_to_table
"""
_DATES = """
    year month day hour minute week weekday dayofweek isodow quarter date_part date_diff date_trunc
    make_date strftime strptime try_strptime to_days to_months to_years
"""
_NESTED_VALUES = """
    range generate_series generate_subscripts unnest flatten apply filter reduce aggregate array_to_string
    row struct_pack struct_extract map map_keys map_values map_extract map_extract_value map_contains
    element_at cardinality
"""
_OF_LISTS = """
    aggr aggregate any_value append apply avg bool_and bool_or cat concat contains count distinct element
    extract filter first grade_up has has_all has_any indexof intersect last length max median min mode
    pop_back pop_front position prepend product reduce resize reverse reverse_sort select slice sort sum
    transform unique value where zip
"""
_AGGREGATES = """
    count count_star count_if countif sum fsum product avg mean min max median mode any_value arbitrary
    first last arg_min arg_max argmin argmax min_by max_by bool_and bool_or bit_and bit_or bit_xor
    list array_agg string_agg listagg group_concat histogram quantile quantile_cont quantile_disc
    approx_quantile approx_count_distinct stddev stddev_pop stddev_samp var_pop var_samp variance corr
"""
_WINDOWS = """
    row_number rank rank_dense dense_rank percent_rank cume_dist ntile lag lead first_value last_value nth_value
"""

AGGREGATES = frozenset(_AGGREGATES.split())
_FUNCTIONS = frozenset(
    [
        *" ".join([_OPERATORS, _LOGIC, _ARITHMETIC, _TEXT, _DATES, _NESTED_VALUES, _WINDOWS]).split(),
        *(f"{prefix}_{name}" for prefix in ("list", "array") for name in _OF_LISTS.split()),
        *AGGREGATES,
        DEAL_LEVEL,
    ]
)


def check_allowed(condition: str, views: Collection[str], macros: Iterable[Macro]) -> None:
    """Refuse a condition that could do more than read the named views and call the public ones of `macros`."""
    functions = _FUNCTIONS | {macro.name for macro in macros if macro.is_public}
    try:
        _check(parse_expression(condition), frozenset(views), functions)
    except RecursionError:
        raise InputError(TOO_DEEP) from None


def _check(part: Any, tables: frozenset[str], functions: frozenset[str]) -> None:
    """Check a part of a tree and all inside it. It may read the `tables` and call the `functions`."""
    if isinstance(part, list):
        for item in part:
            _check(item, tables, functions)
    elif isinstance(part, dict):
        # Each query of a `with` clause sees those before it. Any other name would be looked up as a file.
        for named in part.get("cte_map", {}).get("map", []):
            _check(named["value"], tables, functions)
            tables |= {_folded(named["key"])}
        _check_node(part, tables, functions)
        for key, inner in part.items():
            if key == "right" and part.get("type") == "RECURSIVE_CTE_NODE":
                _check(inner, tables | {_folded(part["cte_name"])}, functions)
            elif key != "cte_map":
                _check(inner, tables, functions)


def _check_node(node: Node, tables: frozenset[str], functions: frozenset[str]) -> None:
    kind = node.get("class") or node.get("type")
    if not isinstance(kind, str):
        return  # A mere container, such as an argument.
    if kind not in (_EXPRESSIONS if "class" in node else _QUERY_PARTS).split():
        raise InputError(Message("a condition may not use {what}", what=kind.lower().replace("_", " ")))
    if kind == "BASE_TABLE":
        name = ".".join(node["qualified_name"]["path"])
        if _folded(name) not in tables or "." in name:
            raise InputError(
                Message("a condition may read only the dataset's views, not {name}", name=repr(name))
            )
    elif kind == "TABLE_FUNCTION":
        _check_function(node["function"], _TABLE_FUNCTIONS.split())
    elif kind in ("FUNCTION", "WINDOW"):
        _check_function(node, functions)


def _check_function(call: Node, allowed: Collection[str]) -> None:
    name = call.get("function_name", "")
    if _folded(name) not in allowed:
        raise InputError(Message("a condition may not call the function {name}", name=repr(name)))


def _folded(name: str) -> str:
    """A name as DuckDB compares it, which ignores the case of ASCII letters only."""
    return name.encode().lower().decode()
