"""One deal, ready to be printed or replayed."""

import os
from dataclasses import dataclass, field
from html import escape
from typing import TYPE_CHECKING

from analytics.records.stored import DealReader, StoredDeal
from analytics.viewer import page, text
from analytics.viewer.scene import Scene
from simulator.errors import InputError
from simulator.files.atomic import text_draft_of
from simulator.language import Message, speaking
from simulator.referee.match import deal_referee
from simulator.referee.tricks import TrickReferee
from simulator.referee.written import Breach, Fault

if TYPE_CHECKING:
    from IPython.lib.pretty import RepresentationPrinter


@dataclass(frozen=True)
class ShownDeal:
    """A deal to look at. `print` it for the play trick by trick. As a notebook cell's value it is the replay."""

    scene: Scene = field(repr=False)
    """The deal as plain data: its players, hands, steps and result."""

    def __str__(self) -> str:
        with speaking(self.scene.language):
            return text.render(self.scene)

    def html(self) -> str:
        """The replay, as a page that needs no other file and no network."""
        with speaking(self.scene.language):
            return page.render(self.scene)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the replay. An earlier, unchanged replay at `path` is replaced; any other file is left alone."""
        with text_draft_of(path, Message("a replay")) as file:
            file.write(self.html())

    def _repr_html_(self) -> str:
        # In a frame of its own, the replay's styles and keys leave the notebook's alone.
        frame = 'sandbox="allow-scripts" style="width: 100%; height: 560px; border: 0"'
        return f'<iframe title="{escape(self.scene.title)}" {frame} srcdoc="{escape(self.html())}"></iframe>'

    def _repr_pretty_(self, printer: "RepresentationPrinter", cycle: bool) -> None:
        printer.text(str(self))


def refereed(stored: DealReader, deal: StoredDeal) -> tuple[TrickReferee, Fault | None]:
    """The referee of a stored deal, once it has run as far as the first fault."""
    try:
        referee = deal_referee(stored.record(deal, stored.match_of(deal)), stored.rules)
    except Breach as breach:
        raise InputError(
            Message("deal {label} cannot be shown: {why}", label=deal.deal_id, why=breach.reason)
        ) from None
    try:
        referee.run()
    except Breach as breach:
        return referee, Fault(breach.reason, breach.clause, turn=breach.turn)
    return referee, None
