"""Which deals and seats a review is about."""

from analytics.pricing.players import name_among
from analytics.records.stored import DealReader, StoredDeal
from simulator.cards import SEATS
from simulator.cards.notation import SEAT_NAMES, seat_named
from simulator.errors import unknown
from simulator.language import Message
from simulator.schema.literals import literal

_MOST_NAMES_SHOWN = 20


class Selection:
    """One deal or all, and in them one player, one seat or everybody."""

    def __init__(self, stored: DealReader, deal: int | None, player: object) -> None:
        seats = stored.dataset.sql("from seats")
        if deal is not None:
            seats = seats.filter(f"deal_id = {stored.one_deal(deal).deal_id}")
        self._name: str | None = None
        self._seat: int | None = None
        if player is not None:
            names = [name for (name,) in seats.select("player").distinct().order("player").fetchall() if name]
            # A player's name comes before a seat's, should somebody be called South.
            self._name = name_among(names, str(player))
            self._seat = None if self._name else seat_named(player)
            if self._name is None and self._seat is None:
                raise unknown(Message("player"), player, [*names[:_MOST_NAMES_SHOWN], *SEAT_NAMES])
        self.seats_sql = "true"
        """The condition on the view `seats` that picks the players."""
        if self._name:
            self.seats_sql = f"player = {literal(self._name)}"
        elif self._seat is not None:
            self.seats_sql = f"seat = {self._seat}"

        deals = seats.filter(self.seats_sql).select("deal_id").distinct()
        self.n_deals = len(deals)
        with_turns = deals.filter("deal_id in (select deal_id from plays)").order("deal_id")
        self.ids: list[int] = [deal_id for (deal_id,) in with_turns.fetchall()]
        """Those of the deals that have turns."""

    def players(self, deal: StoredDeal) -> dict[int, str]:
        """The names of a deal's selected players, by seat. One without a name goes by the seat's."""
        names = {row["seat"]: row["player"] for row in deal.rows["seats"]}
        return {
            seat: names.get(seat) or SEAT_NAMES[seat]
            for seat in range(SEATS)
            if self._seat in (None, seat) and self._name in (None, names.get(seat))
        }
