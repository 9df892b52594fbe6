"""The notebooks that come with the package."""

import os
import shutil
from pathlib import Path

from simulator.errors import InputError
from simulator.files.names import checked_path
from simulator.language import Message


def copy_notebooks(out: str | os.PathLike[str] = "notebooks") -> list[Path]:
    """Copy the notebooks into the folder `out`, and return their paths. A changed one is never replaced.

    >>> "tour.ipynb" in [path.name for path in analytics.copy_notebooks("mine")]
    True
    """
    package = Path(__file__).parents[1]
    # A wheel has them inside the package, and a checkout beside it.
    home = package / "notebooks" if (package / "notebooks").is_dir() else package.parent / "notebooks"
    folder = Path(checked_path(Message("the notebooks' folder"), out)).expanduser()
    if folder.is_file():
        raise InputError(Message("{folder} is a file; name a folder", folder=folder))
    copies = {source: folder / source.name for source in sorted(home.glob("*.ipynb"))}
    for source, copy in copies.items():
        if copy.exists() and not (copy.is_file() and copy.read_bytes() == source.read_bytes()):
            raise InputError(
                Message("{file} differs from the packaged notebook; name a new folder", file=copy)
            )
    folder.mkdir(parents=True, exist_ok=True)
    for source, copy in copies.items():
        if not copy.exists():
            shutil.copyfile(source, copy)
    return list(copies.values())
