"""The errors that users are meant to see."""

import errno
from collections.abc import Iterable
from difflib import get_close_matches
from numbers import Integral, Rational, Real
from typing import Any

from simulator.language import Message, said

_OS_CAUSES = {
    errno.ENOENT: Message("No such file or directory"),
    errno.EACCES: Message("Permission denied, or the file is open in another program"),
    errno.EPERM: Message("Operation not permitted"),
    errno.EEXIST: Message("File exists"),
    errno.EISDIR: Message("Is a directory"),
    errno.ENOTDIR: Message("Not a directory"),
    errno.ENOTEMPTY: Message("Directory not empty"),
    errno.ENAMETOOLONG: Message("File name too long"),
    errno.ELOOP: Message("Too many levels of symbolic links"),
    errno.EINVAL: Message("Invalid argument"),
    errno.ENOSPC: Message("No space left on device"),
    errno.EDQUOT: Message("Disk quota exceeded"),
    errno.EFBIG: Message("File too large"),
    errno.EROFS: Message("Read-only file system"),
    errno.EIO: Message("Input/output error"),
    errno.EBUSY: Message("Device or resource busy"),
    errno.EMFILE: Message("Too many open files"),
    errno.ENOMEM: Message("Cannot allocate memory"),
    errno.EADDRINUSE: Message("Address already in use"),
    errno.EADDRNOTAVAIL: Message("Cannot assign requested address"),
    errno.ECONNREFUSED: Message("Connection refused"),
    errno.ECONNRESET: Message("Connection reset by peer"),
    errno.ETIMEDOUT: Message("Connection timed out"),
}


class InputError(ValueError):
    """Bad input. Its text is one line that names the cause, in the current language. `args[0]` is the English.

    >>> try:
    ...     simulator.deal("guandan", 0, "hands")
    ... except simulator.InputError as error:
    ...     print(error)
    the number of deals must be 1 or more, not 0
    """

    def __str__(self) -> str:
        return said(self.args[0]) if len(self.args) == 1 else super().__str__()


class BotError(InputError):
    """A bot raised an exception, chose an illegal move or stopped answering.

    The attributes say where, and `view` is what the bot saw.

    >>> try:
    ...     simulator.simulate("paoyao", deals=1, bots=lambda view: 1 / 0, out="run")
    ... except simulator.BotError as error:
    ...     print(error.deal_id, len(error.view.hand))
    0 27
    """

    seed: int | None = None
    deal_id: int | None = None
    seat: int | None = None
    view: Any = None


class ClientError(BotError):
    """A remote client `disconnected`, ran into a `timeout` or sent `nonsense`."""

    client: str = ""
    fault: str = ""


def cause_of(error: BaseException) -> str:
    """What an error says, to be put into a `Message` or stored as data.

    It is English, and can still be translated if the error is paipu's own or a common one of the operating system.
    """
    if len(error.args) == 1 and isinstance(error.args[0], Message):
        return error.args[0]
    if isinstance(error, OSError) and error.errno is not None:
        return _OS_CAUSES.get(error.errno) or error.strerror or str(error)
    return str(error)


def unknown(what: str, given: object, choices: Iterable[str]) -> InputError:
    """The error for a name that is not among `choices`, with the likeliest one suggested.

    `what` is a `Message` that says what kind of name it is, such as "bot".
    """
    names = list(choices)
    if not names:
        return InputError(Message("unknown {what} {given}; there is none", what=what, given=repr(given)))
    values = {"what": what, "given": repr(given), "names": ", ".join(names)}
    if closest := get_close_matches(str(given).lower(), names, n=1):
        values["close"] = closest[0]
        return InputError(
            Message("unknown {what} {given} (did you mean {close}?); choose from {names}", **values)
        )
    return InputError(Message("unknown {what} {given}; choose from {names}", **values))


def whole_number(what: str, value: object, least: int = 1, most: int = 10**14) -> int:
    """Check that `value` is a whole number from `least` to `most`, and return it as an int.

    A float such as 1e6 is welcome if it is whole. `what` is a `Message` that names the number in the error.
    """
    if getattr(value, "shape", None) == ():  # A scalar of NumPy or PyTorch.
        value = value.item()  # type: ignore[attr-defined]
    if isinstance(value, Real) and not isinstance(value, Rational) and float(value).is_integer():
        value = int(float(value))
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise InputError(Message("{what} must be a whole number, not {value}", what=what, value=repr(value)))
    number = int(value)
    if number < least:
        raise InputError(
            Message("{what} must be {least:,} or more, not {n}", what=what, least=least, n=number)
        )
    if number > most:
        raise InputError(Message("{what} must be {most:,} or less, not {n}", what=what, most=most, n=number))
    return number


def checked_seed(value: object) -> int:
    return whole_number(Message("the seed"), value, 0, 2**63 - 1)
