"""A move in one 64-bit word. The pass is 0.

    bit  62      60    52         50     48     44    40      36     32    24    16    8     4       0
         suited  suit  stand-ins  wilds  sides  side  length  width  base  rung  size  rank  height  kind

`kind` and `rank` index the labels of the `plays` table. `rung` is the step on the ladder of bombs, or 0,
and `height` orders the moves of one kind or rung.

The cards are `width` of each of `length` ranks from `base` up, and `sides` more of the rank `side`.
Up to two of them are wilds, whose ranks (plus one) are the `stand-ins`. Suits stay open unless `suited`.
"""

from simulator.kernels.compiler import kernel
from simulator.kernels.numba_internals import lowest_bit
from simulator.kernels.records import Words
from simulator.kernels.words import ACE, ALL_RANKS, NIBBLE, lowest, one, row_of

PASS = 0
SINGLE, PAIR = 1, 2
TRIBUTE, RETURN, SNOW, DECLINE = 12, 13, 14, 15
"""The kinds of the choices that are no turn. `SNOW` and `DECLINE` are whole moves too."""

MOST_MOVES = 2304
STRENGTHS_PER_RUNG = 16

# The lowest bit of each field, as in the diagram.
_HEIGHT = 4
_RANK = 8
_SIZE = 16
_RUNG = 24
_BASE = 32
_WIDTH = 36
_LENGTH = 40
_SIDE = 44
_SIDES = 48
_WILDS = 50
_FIRST_STAND_IN = 52
_SECOND_STAND_IN = 56
_SUIT = 60
_SUITED = 62

_TWO_BITS = 0b11
_BYTE = 0xFF


@kernel
def make_move(kind: int, height: int, rung: int, base: int, width: int, length: int) -> int:
    """The move of `width` cards of each of `length` ranks from `base` up. Its rank is `base`."""
    reading = kind | (height << _HEIGHT) | (base << _RANK) | (rung << _RUNG)
    cards = ((width * length) << _SIZE) | (base << _BASE) | (width << _WIDTH) | (length << _LENGTH)
    return reading | cards


@kernel
def at_height(move: int, height: int) -> int:
    """A move of height 0, with this height instead."""
    return move | (height << _HEIGHT)


@kernel
def with_rank(move: int, rank: int) -> int:
    """The same cards, under another rank in the `plays` table."""
    return (move & ~(_BYTE << _RANK)) | (rank << _RANK)


@kernel
def with_side(move: int, side: int, sides: int) -> int:
    """The move with `sides` more cards of the rank `side`, such as the pair of a full house."""
    return move + ((sides << _SIZE) | (side << _SIDE) | (sides << _SIDES))


@kernel
def with_wild(move: int, rank: int) -> int:
    """The same move, with a wild in the place of one card of `rank`."""
    free_stand_in = _FIRST_STAND_IN + 4 * wilds(move)
    return move + ((1 << _WILDS) | ((rank + 1) << free_stand_in))


@kernel
def with_wilds_for(move: int, rank: int, copies: int) -> int:
    """`with_wild` 0, 1 or 2 times over, for a move that has no wild yet."""
    one_in_each_stand_in = 0x11 >> (8 - 4 * copies)  # 0x00, 0x01 or 0x11
    stand_ins = (rank + 1) * one_in_each_stand_in
    return move + ((copies << _WILDS) | (stand_ins << _FIRST_STAND_IN))


@kernel
def wilds_swapped(move: int) -> int:
    """The same move, with its two stand-ins in the other order."""
    first = (move >> _FIRST_STAND_IN) & NIBBLE
    second = (move >> _SECOND_STAND_IN) & NIBBLE
    others = move & ~(_BYTE << _FIRST_STAND_IN)
    return others | (first << _SECOND_STAND_IN) | (second << _FIRST_STAND_IN)


@kernel
def in_suit(move: int, suit: int) -> int:
    """The move with all its natural cards in one suit."""
    return move | (suit << _SUIT) | (1 << _SUITED)


@kernel
def kind(move: int) -> int:
    """The index of the move's kind among the game's kinds. That of the pass is 0."""
    return move & NIBBLE


@kernel
def height(move: int) -> int:
    """A number that orders the moves of one kind."""
    return (move >> _HEIGHT) & NIBBLE


@kernel
def rank(move: int) -> int:
    """The index of the move's `play_rank` among the game's ranks."""
    return (move >> _RANK) & _BYTE


@kernel
def size(move: int) -> int:
    """The number of cards, wilds included."""
    return (move >> _SIZE) & _BYTE


@kernel
def rung(move: int) -> int:
    """The step on the ladder of bombs, or 0 for a move that is no bomb."""
    return (move >> _RUNG) & _BYTE


@kernel
def length(move: int) -> int:
    """The number of ranks in a sequence, or 1 for a set."""
    return (move >> _LENGTH) & NIBBLE


@kernel
def side(move: int) -> int:
    """The rank of the cards that `with_side` added."""
    return (move >> _SIDE) & NIBBLE


@kernel
def wilds(move: int) -> int:
    """The number of wilds among the cards."""
    return (move >> _WILDS) & _TWO_BITS


@kernel
def is_bomb(move: int) -> bool:
    """Whether the move is on the ladder of bombs."""
    return rung(move) > 0


@kernel
def strength(move: int) -> int:
    """A number that orders all bombs, above the moves that are none."""
    return STRENGTHS_PER_RUNG * rung(move) + height(move)


@kernel
def is_suited(move: int) -> bool:
    return (move >> _SUITED) == 1


@kernel
def allowed_cards(move: int) -> int:
    """The mask of the cards whose suit the move can use."""
    suit = (move >> _SUIT) & _TWO_BITS
    return (ALL_RANKS << suit) if is_suited(move) else NIBBLE * ALL_RANKS


@kernel
def naturals(move: int) -> int:
    """The counts of the move's cards, wilds aside."""
    base = (move >> _BASE) & NIBBLE
    width = (move >> _WIDTH) & NIBBLE
    body = width * row_of(length(move))
    # A sequence that starts at the ace goes on at the 2.
    body = ((body >> 4) + width * one(ACE)) if base == ACE else (body << (4 * base))
    sides = ((move >> _SIDES) & _TWO_BITS) * one(side(move))
    # A stand-in holds its rank plus one, so an unused one shifts out to nothing.
    first_wild = one((move >> _FIRST_STAND_IN) & NIBBLE) >> 4
    second_wild = one((move >> _SECOND_STAND_IN) & NIBBLE) >> 4
    return body + sides - (first_wild + second_wild)


@kernel
def list_single_cards(moves: Words, kind: int, cards: int) -> int:
    """List a move of `kind` for each card in the mask, in its own suit. Returns their number."""
    n = 0
    while cards:
        bit = lowest_bit(cards)
        rank, suit = bit >> 2, bit & 3
        moves[n] = in_suit(make_move(kind, 0, 0, rank, 1, 1), suit)
        n += 1
        cards &= cards - 1
    return n


@kernel
def pick_suits(once: int, twice: int, wanted: int, keep: int) -> tuple[int, int]:
    """Take cards with the counts `wanted` from a hand: second copies first, and those in the mask `keep` last."""
    taken_once = taken_twice = 0
    while wanted:
        rank = one(lowest(wanted))
        wanted -= rank
        held = once & (NIBBLE * rank)
        doubled = held & twice
        unkept = held & ~keep
        choices = unkept if unkept else held
        choices = doubled if doubled else choices
        card = choices & -choices
        taken_twice |= taken_once & card
        taken_once |= card
        once ^= card & ~twice
        twice &= ~card
    return taken_once, taken_twice
