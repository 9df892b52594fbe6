"""The folder where paipu keeps what it can do without."""

import os
from pathlib import Path


def cache_home() -> Path:
    """`$PAIPU_CACHE_DIR`, or else `paipu` in the user's cache."""
    users_cache = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"))
    return Path(os.environ.get("PAIPU_CACHE_DIR") or users_cache / "paipu")
