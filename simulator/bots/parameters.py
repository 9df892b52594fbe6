"""The parameters of bots. Those of a user's bot are its arguments whose defaults are numbers."""

import inspect
import math
import sys
from collections.abc import Callable, Mapping
from numbers import Integral, Real
from typing import Annotated, Any, NamedTuple, get_args, get_origin

from simulator.errors import InputError, unknown
from simulator.language import Message
from simulator.schema.options import plain_name

LARGEST = 10**9
"""The bound of a parameter that declares no range."""
_LARGEST_WHOLE = 2**62


class Parameter(NamedTuple):
    """The default and the range of one parameter."""

    default: float
    is_whole: bool
    least: float = -LARGEST
    most: float = LARGEST

    @property
    def has_range(self) -> bool:
        return self.most - self.least < LARGEST

    def nearest(self, value: float) -> float:
        """The closest value that it can take."""
        within = min(max(value, self.least), self.most)
        return round(within) if self.is_whole else float(within)


def arguments_of(own: Callable[..., Any]) -> list[inspect.Parameter]:
    """The arguments of a function, a numba function or a class's `__init__`. None if Python cannot tell."""
    try:
        return list(inspect.signature(getattr(own, "py_func", own)).parameters.values())
    except (TypeError, ValueError):
        return []


def parameters_of(own: Callable[..., Any]) -> dict[str, Parameter]:
    """The parameters of a user's bot, by name."""
    numeric = (argument for argument in arguments_of(own) if _is_number(argument.default))
    return {argument.name: _declared(own, argument) for argument in numeric}


def parameter_values(own: Callable[..., Any], given: Mapping[str, Any]) -> dict[str, float]:
    """A value for every parameter of a user's bot: the one given, or else its default."""
    return values_for(parameters_of(own), given)


def values_for(declared: Mapping[str, Parameter], given: Mapping[str, Any]) -> dict[str, float]:
    """Check the values that are given for some parameters, and fill in the defaults of the others."""
    values = {name: parameter.default for name, parameter in declared.items()}
    by_plain_name = {plain_name(name): name for name in declared}
    for typed, value in given.items():
        name = typed if typed in declared else by_plain_name.get(plain_name(typed))
        if name is None:
            raise unknown(Message("parameter"), typed, declared)
        values[name] = _checked(name, declared[name], value)
    return values


def _declared(own: Callable[..., Any], argument: inspect.Parameter) -> Parameter:
    """The parameter that an argument's default and its annotation, such as `Annotated[int, 0, 27]`, declare."""
    name, default = argument.name, argument.default
    annotation = _annotation(own, argument)
    declared_type, *extras = get_args(annotation) if get_origin(annotation) is Annotated else [annotation]
    is_whole = isinstance(default, Integral) and declared_type is not float
    bounds = [extra for extra in extras if _is_number(extra)]
    if bounds and not (len(bounds) == 2 and bounds[0] < bounds[1]):
        raise InputError(
            Message(
                "the range of the parameter {name} must be two rising numbers, as Annotated[int, 0, 27]",
                name=name,
            )
        )
    least, most = bounds or (min(-LARGEST, default), max(LARGEST, default))
    if is_whole:
        least = math.ceil(max(least, -_LARGEST_WHOLE))
        most = math.floor(min(most, _LARGEST_WHOLE))
    parameter = Parameter(default, is_whole, least, most)
    return parameter._replace(default=_checked(name, parameter, default))


def _annotation(own: Callable[..., Any], argument: inspect.Parameter) -> Any:
    """An argument's annotation. One that is text, as under `from __future__ import annotations`, is evaluated."""
    if not isinstance(argument.annotation, str):
        return argument.annotation
    function = getattr(own, "py_func", own)
    scope = getattr(function, "__globals__", None) or vars(sys.modules[own.__module__])
    try:
        return eval(argument.annotation, scope)
    except Exception as error:
        raise InputError(
            Message(
                "the annotation of the parameter {name} raised {failure}",
                name=argument.name,
                failure=repr(error),
            )
        ) from None


def _checked(name: str, parameter: Parameter, value: Any) -> float:
    if _is_number(value) and parameter.nearest(value) == value:
        return parameter.nearest(value)
    raise InputError(
        Message(
            "the parameter {name} must be {number} from {least:g} to {most:g}, not {value}",
            name=name,
            number=Message("a whole number") if parameter.is_whole else Message("a number"),
            least=parameter.least,
            most=parameter.most,
            value=repr(value),
        )
    )


def _is_number(value: Any) -> bool:
    if isinstance(value, bool):
        return False
    return isinstance(value, Integral) or (isinstance(value, Real) and math.isfinite(value))
