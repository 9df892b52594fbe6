"""Which deals and seats a review is about."""

from analytics.pricing.players import NAME_OR_SEAT_SQL, names_meant, some_names
from analytics.records.stored import DealReader, StoredDeal
from simulator.cards.notation import SEAT_NAMES, seat_named
from simulator.errors import unknown
from simulator.language import Message
from simulator.schema.literals import literal


class Selection:
    """One deal or all, and in them one player, one seat or everybody."""

    def __init__(self, stored: DealReader, deal: int | None, player: object) -> None:
        self._dataset = stored.dataset
        in_scope = "seat is not null"
        if deal is not None:
            in_scope += f" and deal_id = {stored.one_deal(deal).deal_id}"
        self.seats_sql = "true"
        """The condition on the view `players` that picks them."""
        if player is not None:
            # A player's name comes before a seat's, should somebody be called South.
            if names := names_meant(self._dataset, player, where=in_scope):
                self.seats_sql = f"player in {literal(names)}"
            elif (seat := seat_named(player)) is not None:
                self.seats_sql = f"seat = {seat}"
            else:
                raise unknown(
                    Message("player"), player, [*some_names(self._dataset, where=in_scope), *SEAT_NAMES]
                )

        deals = self._dataset.sql(
            f"select distinct deal_id from players where {in_scope} and {self.seats_sql}"
        )
        self.n_deals = len(deals)
        with_turns = deals.filter("deal_id in (select deal_id from plays)").order("deal_id")
        self.ids: list[int] = [deal_id for (deal_id,) in with_turns.fetchall()]
        """Those of the deals that have turns."""

    def players(self, deal: StoredDeal) -> dict[int, str]:
        """The names of a deal's selected players, by seat. One without a name goes by the seat's."""
        query = f"""select seat, {NAME_OR_SEAT_SQL} from players
            where deal_id = {deal.deal_id} and {self.seats_sql} order by seat"""
        return dict(self._dataset.sql(query).fetchall())
