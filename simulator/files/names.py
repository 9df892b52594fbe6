"""Checking the names that users give to files, and the formats that their endings promise."""

import os
from pathlib import Path

from simulator.errors import InputError
from simulator.language import Message

_FORMATS = """
    .paipu .csv .tsv .json .jsonl .ndjson .toml .yaml .yml .xml .html .md .rtf .tex .sql .py .ipynb
    .xlsx .xlsm .xlsb .xls .et .ods .numbers .docx .doc .wps .odt .pptx .ppt .pdf .png .jpg .jpeg .gif .svg
    .parquet .feather .arrow .db .duckdb .sqlite .npz .npy .pkl .pickle .pt .onnx .h5
    .gz .tgz .tar .zip .7z .rar .bz2 .xz .zst
"""
"""The endings that name a format."""


def checked_path(what: str, path: object) -> str:
    """Check that a user's `path` is one, and return it as text. `what` names it in the error."""
    name = os.fspath(path) if isinstance(path, os.PathLike) else path
    if not isinstance(name, str) or not name or "\0" in name:
        raise InputError(Message("{what} must be a file's path, not {path}", what=what, path=f"{path!r:.60}"))
    return name


def named_format(name: str) -> str | None:
    """The ending of a file's name, if it names a format."""
    ending = Path(name).suffix.lower()
    ending = ".html" if ending == ".htm" else ending
    return ending if ending in _FORMATS.split() else None


def without_gz(name: str) -> str:
    """The name of a compressed file's contents. Any other name stays as it is."""
    return name[: -len(".gz")] if named_format(name) == ".gz" else name


def check_ending(out: str | os.PathLike[str], ending: str) -> None:
    """Refuse a name that promises another format than the one of `ending`, which is to be written."""
    named = named_format(checked_path(Message("the output"), out))
    if named not in (None, ending):
        raise InputError(
            Message(
                "{out} is named like a {named} file, but this writes {ending}; end the name in {ending}",
                out=out,
                named=named,
                ending=ending,
            )
        )
