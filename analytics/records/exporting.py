"""Writing a dataset's deals out as a text record or as CSV."""

import csv
import gzip
import logging
import os
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from analytics.records.stored import DatasetLike, Stored, StoredDeal, opened
from simulator.errors import InputError
from simulator.records import csv_format, text_format
from simulator.records.record import Breach, Fault, Match
from simulator.records.refereeing import deal_referee
from simulator.records.tricks import TrickReferee
from simulator.safe_text import csv_cell

log = logging.getLogger("paipu")


def export(dataset: DatasetLike, out: str | os.PathLike[str], *, deal: int | None = None) -> int:
    """Write every deal, or the one with the id `deal`, and return how many were written.

    A name that ends in `.csv` gives CSV, and any other the text record. A further `.gz` compresses it.
    """
    is_csv = os.fspath(out).lower().removesuffix(".gz").endswith(".csv")
    with opened(dataset) as stored:
        deals = stored.all_deals() if deal is None else [stored.one_deal(deal)]
        if stored.recipe.kind == "replayed":
            log.warning("replayed deals do not follow from one another, so they go out as independent deals")
        elif "plays" not in stored.dataset.tables:
            log.warning("%s has no turns, so its records have none", stored.name)
        if stored.recipe.duplicate and deal is None:
            log.warning(
                "a record does not mark the arena's pairs: studies of its import will take them apart"
            )
        # Without a byte order mark, Excel misreads Chinese names.
        with replacing(out, "utf-8-sig" if is_csv else "utf-8") as file:
            return (_write_csv if is_csv else _write_text)(file, stored, _refereed(stored, deals))


@contextmanager
def replacing(out: str | os.PathLike[str], encoding: str = "utf-8") -> Iterator[TextIO]:
    """A file that takes the place of `out` only once it is whole."""
    path = Path(out).expanduser().absolute()
    if path.is_dir():
        raise InputError(f"{out} is a folder; name a file")
    if path.name == "manifest.json" or path.suffix == ".parquet":
        raise InputError(f"{out} is named like a dataset's own file; choose a name such as deals.paipu")
    path.parent.mkdir(parents=True, exist_ok=True)
    is_stream = path.exists() and not path.is_file()
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    path = path if is_stream else path.resolve()  # A link stays, and what it points to is replaced.
    draft = path if is_stream else path.with_name(f".{uuid.uuid4().hex}.unfinished")
    try:
        with opener(draft, "wt", encoding=encoding, newline="") as file:
            yield file
        if not is_stream:
            draft.replace(path)
    finally:
        if not is_stream:
            draft.unlink(missing_ok=True)


def _refereed(stored: Stored, deals: Iterable[StoredDeal]) -> Iterator[TrickReferee]:
    match: Match | None = None
    for deal in deals:
        if match is None or match.label != str(deal.match_id):
            match = stored.match_of(deal)
        try:
            referee = deal_referee(stored.record(deal, match), stored.rules)
            referee.run()
        except Breach as breach:
            fault = Fault(breach.reason, breach.clause, stored.name, deal=deal.deal_id, turn=breach.turn)
            raise InputError(f"{fault}; paipu verify lists every such fault") from None
        if stored.recipe.kind == "replayed":
            referee.record.match = None
        yield referee


def _write_text(file: TextIO, stored: Stored, referees: Iterable[TrickReferee]) -> int:
    file.write(text_format.heading(stored.game, stored.rules))
    count, before = 0, None
    for referee in referees:
        file.write(text_format.written(referee, before))
        count, before = count + 1, referee.record
    return count


def _write_csv(file: TextIO, stored: Stored, referees: Iterable[TrickReferee]) -> int:
    writer = csv.DictWriter(file, csv_format.columns(stored.game), lineterminator="\n")
    writer.writeheader()
    count, before = 0, None
    for referee in referees:
        for row in csv_format.written(referee, before):
            writer.writerow(row | {"player": csv_cell(row["player"])})
        count, before = count + 1, referee.record
    return count
