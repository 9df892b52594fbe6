"""Why a move is worse than the advised one, in a player's words.

A reason only describes: the judge has decided already that the move is worse. Each reason is true of the move and
not of the advised one. It speaks of the cards as they lie in the hand, not of some way to arrange them, or else of
what sampled hidden hands hold.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice

from analytics.coach.hidden_answers import HiddenAnswers
from analytics.coach.prices import Price
from analytics.viewer.judgements import PricedMove
from simulator.bots.view import View, as_play
from simulator.cards import BIG_JOKER, PASS, SEATS, Play
from simulator.cards.names import SEAT
from simulator.kernels.records import Words
from simulator.language import Message
from simulator.rules.fewest import fewest_plays

Cards = tuple[str, ...]

MOST_REASONS = 2
LOW_RANKS = 7
"""So many ranks, from the bottom of a deal's order, are low."""
FIRST_HIGH_RANK = 10
"""The place in that order from which ranks are high: the jokers and three more."""
PROBABLE = 0.7
"""The share of the samples from which something is called probable."""
CLEAR_GAP = 0.2
"""Two shares of the samples differ if they are this far apart."""

_TOP_SINGLE = Play("single", "R", (BIG_JOKER,))
"""In both games every bomb beats it, and nothing else does."""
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
            why = reasons.against(play, advised_play) or [_by_the_play_outs(price, advised)]
        else:
            why = []
        moves.append(
            PricedMove(play, price.loss, price.low, price.high, price.win_chance, price.was_played, why)
        )
    return moves


def _by_the_play_outs(worse: Price, advised: Price) -> Message:
    """The last resort, where nothing about the cards tells two moves apart."""
    if worse.win_chance < advised.win_chance - 0.01:
        return Message("wins less often when played out")
    return Message("wins by less, or loses by more, when played out")


class Reasons:
    """Compares the moves of one view.

    `hands` are samples of the four hands' masks. Without them, nothing is said of the hidden cards.
    """

    def __init__(self, view: View, hands: Words | None = None) -> None:
        self._view = view
        self._referee = view._game.combinations
        self._hidden = HiddenAnswers(view, hands)
        self._opponents = [(view.seat + 1) % SEATS, (view.seat + 3) % SEATS]
        # Several moves are compared with the same advised one.
        self._plays = cache(self._list_plays)

    def against(self, move: Play, advised: Play) -> list[Message]:
        """The weightiest reasons why `move` is worse than `advised`."""
        return list(islice(self.all_against(move, advised), MOST_REASONS))

    def all_against(self, move: Play, advised: Play) -> Iterator[Message]:
        """Every reason, the weightiest first."""
        if self._view.stage == "snow":
            is_snow = move.kind == "snow"
            yield (
                Message("the losers escape too often") if is_snow else Message("gives up the chance of snow")
            )
        elif self._view.stage == "play":
            yield from self._going_out(move, advised)
            yield from self._broken_bombs(move, advised)
            yield from self._passing() if move == PASS else self._spending(move, advised)
            yield from self._cards_kept(move, advised)
            yield from self._height(move, advised)
            yield from self._likely_answers(move, advised)
            if 0 < move.size < advised.size:
                yield Message("sheds fewer cards")
        else:
            yield from self._broken_bombs(move, advised)
            yield from self._cards_kept(move, advised)
            yield from self._card_returned(move, advised)

    def goes_out(self, move: Play) -> bool:
        return self._view.stage == "play" and move.size == len(self._view.hand)

    # What the move does to the hand

    def _broken_bombs(self, move: Play, advised: Play) -> Iterator[Message]:
        broken = self._kinds_broken(move) - self._kinds_broken(advised)
        yield from (reason for kind, reason in _BREAKS.items() if kind in broken)
        rest = self._rest(move)
        keeps_a_wild = self._view.wild in rest and self._view.wild not in move.cards
        if not keeps_a_wild or self._is_bomb(move):
            return
        if self._wild_makes_a_bomb(self._rest(advised)) and not self._wild_makes_a_bomb(rest):
            yield Message("leaves no bomb for a wild to complete")

    def _kinds_broken(self, move: Play) -> set[str]:
        """The kinds of the natural bombs that the move takes apart.

        A bomb is not broken if one of its kind, with some of its cards, is played or stays in the hand, as when
        one card is played from five of a rank.
        """
        survivors = [*self._natural_bombs(self._rest(move)), *self._natural_bombs(move.cards), move]
        return {
            bomb.kind
            for bomb in self._natural_bombs(self._view.hand)
            if not any(other.kind == bomb.kind and set(other.cards) & set(bomb.cards) for other in survivors)
        }

    def _natural_bombs(self, cards: Cards) -> list[Play]:
        return self._plays(self._naturals(cards), _TOP_SINGLE)

    def _wild_makes_a_bomb(self, cards: Cards) -> bool:
        """Whether a wild completes a bomb from cards that are not part of a natural one of that kind."""
        natural_bombs = self._natural_bombs(cards)
        for bomb in self._plays(cards, _TOP_SINGLE):
            naturals = set(self._naturals(bomb.cards))
            if not any(other.kind == bomb.kind and naturals <= set(other.cards) for other in natural_bombs):
                return True
        return False

    def _cards_kept(self, move: Play, advised: Play) -> Iterator[Message]:
        # A pass keeps every card, which is no news.
        if move == PASS or self.goes_out(move) or self.goes_out(advised):
            return
        rest, advised_rest = self._rest(move), self._rest(advised)
        low_singles = self._low_singles(rest)
        if low_singles > self._low_singles(advised_rest):
            if low_singles == 1:
                yield Message("leaves a low single")
            else:
                yield Message("leaves {n} low singles", n=low_singles)
        if self._fewest_plays(rest) > self._fewest_plays(advised_rest):
            yield Message("leaves more plays")

    def _low_singles(self, cards: Cards) -> int:
        """Count the low cards that are alone of their rank and fit into no sequence."""
        naturals = self._naturals(cards)
        held = Counter(card[1] for card in naturals)
        # With one card of each rank, the only longer plays are sequences.
        one_of_each = tuple({card[1]: card for card in naturals}.values())
        in_sequences = {
            card for play in self._plays(one_of_each, None) if play.size > 1 for card in play.cards
        }
        singles = [card for card in naturals if held[card[1]] == 1 and card not in in_sequences]
        return sum(self._rank_value(card) < LOW_RANKS for card in singles)

    def _fewest_plays(self, cards: Cards) -> int:
        return fewest_plays(self._view.game, cards, self._view.level, self._view.rules)

    def _card_returned(self, move: Play, advised: Play) -> Iterator[Message]:
        if self._view.stage != "return":
            return
        [payer] = [tribute.payer for tribute in self._view.tributes if tribute.receiver == self._view.seat]
        excess = self._rank_value(move.cards[0]) - self._rank_value(advised.cards[0])
        if payer == self._view.partner and excess < 0:
            yield Message("gives the partner a lower card")
        elif payer != self._view.partner and excess > 0:
            yield Message("gives an opponent a higher card")

    # What the move does in the trick

    def _passing(self) -> Iterator[Message]:
        view = self._view
        assert view.holder is not None
        if view.holder == view.partner:
            yield Message("misses a chance to shed cards")
        elif self._hidden.is_asked(view.partner, PASS):
            yield Message("leaves it to the partner to answer")
        elif view.trick_points:
            yield Message("leaves {n} points to the opponents", n=view.trick_points)
        elif view.cards_left[view.holder]:
            yield Message("lets the opponents keep the lead")
        else:
            yield Message("lets {seat}'s last play stand", seat=SEAT[view.holder])

    def _spending(self, move: Play, advised: Play) -> Iterator[Message]:
        view = self._view
        if advised == PASS and view.holder == view.partner:
            yield Message("beats the partner's play")
        if self._is_bomb(move) and not self._is_bomb(advised):
            yield Message("spends a bomb")
        if move.cards.count(view.wild) > advised.cards.count(view.wild):
            yield Message("spends a wild")

    def _height(self, move: Play, advised: Play) -> Iterator[Message]:
        if move == PASS:
            return
        if self._are_comparable(move, advised):
            if self._referee.beats(move, advised, self._view.level):
                yield Message("spends higher cards than needed")
            elif self._referee.beats(advised, move, self._view.level) and self._is_easier_to_beat(
                move, advised
            ):
                yield Message("is easier to beat")
            return
        # A bomb or a wild in the move has a reason of its own.
        is_high = self._highest(self._naturals(move.cards)) >= FIRST_HIGH_RANK
        if is_high and not self._is_bomb(move) and self._highest(advised.cards) < FIRST_HIGH_RANK:
            yield Message("spends high cards")

    def _are_comparable(self, one: Play, other: Play) -> bool:
        if self._is_bomb(one):
            return self._is_bomb(other)
        return (one.kind, one.size) == (other.kind, other.size)

    def _highest(self, cards: Cards) -> int:
        return max(map(self._rank_value, cards), default=-1)

    # What the hidden hands can do about it

    def _going_out(self, move: Play, advised: Play) -> Iterator[Message]:
        if self.goes_out(advised) and not self.goes_out(move):
            yield Message("misses going out")
        for seat in self._opponents:
            if self._share_out(seat, move) > self._share_out(seat, advised) + CLEAR_GAP / 2:
                yield Message("may let {seat} go out", seat=SEAT[seat])
        partner = self._view.partner
        if self._share_out(partner, move) == 0 and self._share_out(partner, advised) >= CLEAR_GAP:
            yield Message("misses a chance to let the partner go out")

    def _share_out(self, seat: int, move: Play) -> float:
        """The share of the samples in which `seat` can answer with all its cards."""
        cards_left = self._view.cards_left[seat]
        return self._hidden.share([seat], move, lambda answer: answer.size == cards_left)

    def _is_easier_to_beat(self, move: Play, advised: Play) -> bool:
        """Whether an opponent may hold an answer to `move` that would not beat `advised`."""
        level = self._view.level
        return (
            self._hidden.share(
                self._opponents, move, lambda answer: not self._referee.beats(answer, advised, level)
            )
            > 0
        )

    def _likely_answers(self, move: Play, advised: Play) -> Iterator[Message]:
        if move == PASS:
            return
        for seat in self._opponents:
            if self._runs_into_a_bomb(seat, move) and not self._runs_into_a_bomb(seat, advised):
                yield Message("runs into a bomb that {seat} probably holds", seat=SEAT[seat])
        if (
            advised == PASS
            or self._is_bomb(move)
            or self._is_bomb(advised)
            or self._are_comparable(move, advised)
        ):
            return
        if (
            self._share_following(self._opponents, move)
            >= self._share_following(self._opponents, advised) + CLEAR_GAP
        ):
            yield Message("is easier for the opponents to follow")
        partner = [self._view.partner]
        if self._share_following(partner, move) <= self._share_following(partner, advised) - CLEAR_GAP:
            yield Message("is harder for the partner to follow")

    def _runs_into_a_bomb(self, seat: int, move: Play) -> bool:
        """Whether it probably takes a bomb to beat the move, and `seat` probably holds one that does."""
        if move == PASS or self._hidden.share([seat], move, self._is_bomb) < PROBABLE:
            return False
        return self._share_following([*self._opponents, self._view.partner], move) <= 1 - PROBABLE

    def _share_following(self, seats: Sequence[int], move: Play) -> float:
        """The share of the samples in which one of `seats` can answer without a bomb."""
        return self._hidden.share(seats, move, lambda answer: not self._is_bomb(answer))

    # Cards

    def _list_plays(self, cards: Cards, to_beat: Play | None) -> list[Play]:
        return self._referee.legal_plays(cards, to_beat, self._view.level, self._view._rules)

    def _rest(self, move: Play) -> Cards:
        return tuple((Counter(self._view.hand) - Counter(move.cards)).elements())

    def _naturals(self, cards: Cards) -> Cards:
        return tuple(card for card in cards if card != self._view.wild)

    def _rank_value(self, card: str) -> int:
        return self._referee.rank_value(card[1], self._view.level)

    def _is_bomb(self, play: Play) -> bool:
        return play.kind in self._referee.BOMBS
