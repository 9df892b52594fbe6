"""Why a move is worse than the advised one, in a player's words.

A reason only describes: the judge has decided already that the move is worse. Each reason is true of the move and
not of the advised one. It speaks of the cards as they lie in the hand, not of some way to arrange them, or else of
what sampled hidden hands hold.
"""

from collections.abc import Iterator, Sequence
from itertools import islice

from analytics.coach.hidden_answers import HiddenAnswers
from analytics.coach.own_hand import OwnHand
from analytics.viewer.judgements import SAME_CHANCE, PricedMove
from simulator.bots.view import View, as_play
from simulator.cards import PASS, SEATS, Play
from simulator.cards.names import SEAT
from simulator.coach.prices import Price
from simulator.coach.stakes import Stake, stake_of
from simulator.kernels.records import Words
from simulator.language import Message

MOST_REASONS = 2
PROBABLE = 0.7
"""The share of the samples from which something is called probable."""
CLEAR_GAP = 0.2
"""Two shares of the samples differ if they are this far apart."""
RISK_WORTH_NAMING = 0.1
"""An opponent's going out is named if it is possible in this much more of the samples."""

_BREAKS = {
    "bomb": Message("breaks a bomb"),
    "straight_flush": Message("breaks a straight flush"),
    "four_jokers": Message("splits the jokers"),
    "jokers": Message("splits the jokers"),
    "yao": Message("breaks a yao"),
}


def with_reasons(view: View, prices: Sequence[Price], hands: Words | None) -> list[PricedMove]:
    """The coach's prices, the advised one first, with reasons for each move that is clearly worse.

    `hands` are the samples behind the prices.
    """
    reasons = Reasons(view, hands)
    advised = prices[0]
    advised_play = as_play(view._game, *advised.move)
    moves = []
    for price in prices:
        play = as_play(view._game, *price.move)
        if price is advised:
            why = [Message("goes out")] if reasons.goes_out(play) else []
        elif price.low > 0:
            why = _with_the_play_outs(reasons.against(play, advised_play), price, advised, view)
        else:
            why = []
        moves.append(
            PricedMove(play, price.loss, price.low, price.high, price.win_chance, price.was_played, why)
        )
    return moves


def _with_the_play_outs(
    of_the_cards: list[Message], worse: Price, advised: Price, view: View
) -> list[Message]:
    """Add what the play-outs found, where the cards give no reason or the worse move wins far more often."""
    by_less = _shortfall(stake_of(view))
    if worse.win_chance >= advised.win_chance + CLEAR_GAP:
        return [by_less, *of_the_cards][:MOST_REASONS]
    if of_the_cards:
        return of_the_cards
    wins_less_often = worse.win_chance <= advised.win_chance - SAME_CHANCE
    return [Message("wins less often when played out") if wins_less_often else by_less]


def _shortfall(stake: Stake) -> Message:
    """Why a move is worse although it wins the deal as often."""
    if stake.kind == "deal":
        return Message("wins by less, or loses by more, when played out")
    if stake.kind != "passing_a":
        return Message("wins the match less often when played out")
    if stake.is_own_a:
        return Message("passes A less often when played out")
    return Message("lets the opponents pass A more often when played out")


class Reasons:
    """Compares the moves of one view.

    `hands` are samples of the four hands' masks. Without them, nothing is said of the hidden cards.
    """

    def __init__(self, view: View, hands: Words | None = None) -> None:
        self._view = view
        self._hand = OwnHand(view)
        self._hidden = HiddenAnswers(view, hands)
        self._opponents = [(view.seat + 1) % SEATS, (view.seat + 3) % SEATS]

    def against(self, move: Play, advised: Play) -> list[Message]:
        """The weightiest reasons why `move` is worse than `advised`."""
        return list(islice(self.all_against(move, advised), MOST_REASONS))

    def all_against(self, move: Play, advised: Play) -> Iterator[Message]:
        """Every reason, the weightiest first."""
        if move.kind == "snow":
            yield Message("the losers escape too often")
        elif move.kind == "decline":
            yield Message("gives up the chance of snow")
        elif move.kind in ("tribute", "return"):
            yield from self._broken_bombs(move, advised)
            yield from self._cards_kept(move, advised)
            yield from self._card_returned(move, advised)
        elif move == PASS:
            yield from self._going_out(move, advised)
            yield self._passing()
        else:
            yield from self._going_out(move, advised)
            yield from self._broken_bombs(move, advised)
            yield from self._spending(move, advised)
            yield from self._cards_kept(move, advised)
            yield from self._height(move, advised)
            yield from self._likely_answers(move, advised)
            if move.size < advised.size:
                yield Message("sheds fewer cards")

    def goes_out(self, move: Play) -> bool:
        return self._view.stage == "play" and move.size == len(self._view.hand)

    def _going_out(self, move: Play, advised: Play) -> Iterator[Message]:
        if self.goes_out(advised) and not self.goes_out(move):
            yield Message("misses going out")
        share_out = self._hidden.share_going_out
        for seat in self._opponents:
            if share_out(seat, move) > share_out(seat, advised) + RISK_WORTH_NAMING:
                yield Message("may let {seat} go out", seat=SEAT[seat])
        partner = self._view.partner
        if share_out(partner, move) == 0 and share_out(partner, advised) >= CLEAR_GAP:
            yield Message("misses a chance to let the partner go out")

    def _passing(self) -> Message:
        view = self._view
        assert view.holder is not None
        if view.holder == view.partner:
            return Message("misses a chance to shed cards")
        if self._hidden.is_asked(view.partner, PASS):
            return Message("leaves it to the partner to answer")
        if view.trick_points:
            return Message("leaves {n} points to the opponents", n=view.trick_points)
        if view.cards_left[view.holder]:
            return Message("lets the opponents keep the lead")
        return Message("lets {seat}'s last play stand", seat=SEAT[view.holder])

    def _broken_bombs(self, move: Play, advised: Play) -> Iterator[Message]:
        hand, wild = self._hand, self._view.wild
        broken = hand.bombs_broken_by(move) - hand.bombs_broken_by(advised)
        yield from (reason for kind, reason in _BREAKS.items() if kind in broken)
        # To spend a wild or a bomb is a reason of its own.
        if wild not in self._view.hand or wild in move.cards or self._is_bomb(move):
            return
        if hand.has_wild_bomb_after(advised) and not hand.has_wild_bomb_after(move):
            yield Message("leaves no bomb for a wild to complete")

    def _spending(self, move: Play, advised: Play) -> Iterator[Message]:
        view = self._view
        if advised == PASS and view.holder == view.partner:
            yield Message("beats the partner's play")
        if self._is_bomb(move) and not self._is_bomb(advised):
            yield Message("spends a bomb")
        if move.cards.count(view.wild) > advised.cards.count(view.wild):
            yield Message("spends a wild")

    def _cards_kept(self, move: Play, advised: Play) -> Iterator[Message]:
        if self.goes_out(move) or self.goes_out(advised):
            return
        low_singles = self._hand.low_singles_after(move)
        if low_singles > self._hand.low_singles_after(advised):
            if low_singles == 1:
                yield Message("leaves a low single")
            else:
                yield Message("leaves {n} low singles", n=low_singles)
        if self._hand.fewest_plays_after(move) > self._hand.fewest_plays_after(advised):
            yield Message("leaves more plays")

    def _card_returned(self, move: Play, advised: Play) -> Iterator[Message]:
        view = self._view
        if view.stage != "return":
            return
        [payer] = [tribute.payer for tribute in view.tributes if tribute.receiver == view.seat]
        excess = self._hand.rank_value(move.cards[0]) - self._hand.rank_value(advised.cards[0])
        if payer == view.partner and excess < 0:
            yield Message("gives the partner a lower card")
        elif payer != view.partner and excess > 0:
            yield Message("gives an opponent a higher card")

    def _height(self, move: Play, advised: Play) -> Iterator[Message]:
        if not self._are_comparable(move, advised):
            is_high = self._hand.has_high_card(self._hand.naturals(move.cards)) and not self._is_bomb(move)
            if is_high and not self._hand.has_high_card(advised.cards):
                yield Message("spends high cards")
        elif self._beats(move, advised):
            yield Message("spends higher cards than needed")
        elif self._hidden.share(self._opponents, move, lambda answer: not self._beats(answer, advised)):
            # An opponent may hold an answer to it that would not beat the advised move.
            yield Message("is easier to beat")

    def _likely_answers(self, move: Play, advised: Play) -> Iterator[Message]:
        for seat in self._opponents:
            if self._runs_into_a_bomb(seat, move) and not self._runs_into_a_bomb(seat, advised):
                yield Message("runs into a bomb that {seat} probably holds", seat=SEAT[seat])

        # The rest compares two leads of different kinds, neither of them a bomb.
        is_lead = self._view.holder is None
        if (
            not is_lead
            or self._is_bomb(move)
            or self._is_bomb(advised)
            or self._are_comparable(move, advised)
        ):
            return
        following = self._hidden.share_following
        opponents, partner = self._opponents, [self._view.partner]
        if following(opponents, move) >= following(opponents, advised) + CLEAR_GAP:
            yield Message("is easier for the opponents to follow")
        if following(partner, move) <= following(partner, advised) - CLEAR_GAP:
            yield Message("is harder for the partner to follow")

    def _runs_into_a_bomb(self, seat: int, move: Play) -> bool:
        """Whether it probably takes a bomb to beat the move, and `seat` probably holds one that does."""
        if move == PASS or self._hidden.share([seat], move, self._is_bomb) < PROBABLE:
            return False
        others = [*self._opponents, self._view.partner]
        return 1 - self._hidden.share_following(others, move) >= PROBABLE

    def _are_comparable(self, one: Play, other: Play) -> bool:
        """Whether both are bombs, or both of one kind and length."""
        if self._is_bomb(one):
            return self._is_bomb(other)
        return (one.kind, one.size) == (other.kind, other.size)

    def _beats(self, one: Play, other: Play) -> bool:
        return self._view._game.combinations.beats(one, other, self._view.level)

    def _is_bomb(self, play: Play) -> bool:
        return play.kind in self._view._game.combinations.BOMBS
