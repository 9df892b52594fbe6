"""Reading NumPy's `.npz` files that may be damaged or hostile."""

import io
import json
import math
import zipfile
from contextlib import suppress
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy

from simulator.errors import InputError
from simulator.language import Message

_MOST_ARRAYS = 1000


def read_arrays(file: IO[bytes], most_bytes: int) -> dict[str, np.ndarray[Any, Any]]:
    """Read the arrays of an `.npz` file by name, or raise an `InputError` with the cause.

    Unlike `numpy.load` it takes no size on trust, so the arrays never need more than `most_bytes` of memory.
    """
    try:
        with zipfile.ZipFile(file) as archive:
            members = archive.infolist()
            if len(members) > _MOST_ARRAYS:
                raise InputError(Message("it holds more than {n:,} arrays", n=_MOST_ARRAYS))
            if sum(member.file_size for member in members) > most_bytes:
                raise InputError(Message("it unpacks to more than {n:,} bytes", n=most_bytes))
            return {member.filename.removesuffix(".npy"): _read_array(archive, member) for member in members}
    except InputError:
        raise
    except Exception:  # Damage shows as errors of zipfile, zlib, NumPy and Python's parser, with no one base.
        raise InputError(Message("it is no readable .npz file")) from None


def json_header(arrays: dict[str, np.ndarray[Any, Any]]) -> dict[str, Any]:
    """Take the array `header` out of `arrays`, and parse it as a JSON object."""
    with suppress(KeyError, TypeError, ValueError, RecursionError):
        header = json.loads(arrays.pop("header").item())
        if isinstance(header, dict):
            return header
    raise InputError(Message("it has no readable header"))


def _read_array(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> np.ndarray[Any, Any]:
    name = member.filename[:40]
    # zipfile would unpack the other methods without any limit.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise InputError(Message("{name} is not packed as NumPy packs it", name=name))
    with archive.open(member) as packed:
        content = packed.read(member.file_size)
    stream = io.BytesIO(content)
    read_header = npy.read_array_header_1_0 if npy.read_magic(stream) == (1, 0) else npy.read_array_header_2_0
    shape, _, dtype = read_header(stream)
    if dtype.hasobject:
        raise InputError(Message("{name} is a pickle, which could run code", name=name))
    if math.prod(shape) * dtype.itemsize != len(content) - stream.tell():
        raise InputError(Message("{name} does not have the size that it claims", name=name))
    return npy.read_array(io.BytesIO(content), allow_pickle=False)
