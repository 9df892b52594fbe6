"""One deal of Guandan, from the tribute to the last turn (G7, G9 to G13).

A tribute has one or two debts, each from a payer to a receiver. The first debt is owed to the previous deal's first
player out.
"""

from simulator.guandan.engine.moves import top_cards
from simulator.guandan.engine.ranks import wild_card
from simulator.guandan.options import GuandanRules
from simulator.guandan.tables import PLAY_RANKS
from simulator.kernels import moves, rows, tricks
from simulator.kernels import words as w
from simulator.kernels.compiler import inlined, kernel
from simulator.kernels.layouts import NOBODY, OVER, PAYING, PLAYING, RETURNING
from simulator.kernels.numba_internals import lowest_bit
from simulator.kernels.records import Output, StateRecord, ViewRecord
from simulator.kernels.seats import partner_of, seat_after, team_of
from simulator.schema.columns import NULL

NO_TRIBUTE, SINGLE_TRIBUTE, DOUBLE_TRIBUTE, RESISTED = range(4)

_ALWAYS_RESIST = GuandanRules.code("resist", "always")
_DOUBLE_RESISTS = GuandanRules.code("resist", "double_only")
_WINNER_LEADS = GuandanRules.code("tribute_lead", "winner")
_PAYERS_PARTNER_LEADS = GuandanRules.code("tribute_lead", "payers_partner")
_PARTNER_ENDS_TRICK = GuandanRules.code("after_out", "partner")
_N_PLAY_RANKS = len(PLAY_RANKS)
_SUM_OF_SEATS = 0 + 1 + 2 + 3


@kernel
def begin(state: StateRecord) -> None:
    """Start the deal of the state's setup, with the tribute if one is owed."""
    view = state.public
    setup = state.setup
    tricks.reset_deal(state)
    view.level = setup.level
    view.wild = wild_card(setup.level, view.rules.wilds)
    for team in range(2):
        view.levels[team] = setup.levels[team]
    view.tribute = NO_TRIBUTE
    view.n_payers = view.n_exchanged = 0
    for debt in range(2):
        view.payers[debt] = view.receivers[debt] = NOBODY
        view.paid[debt] = view.returned[debt] = NULL
    if setup.previous_order[0] != NOBODY:
        _assess_tribute(state)
        _next_exchange(view)


@kernel
def _assess_tribute(state: StateRecord) -> None:
    """Work out who owes whom, and whether they resist."""
    view = state.public
    order = state.setup.previous_order
    first_out = order[0]
    is_double = order[2] == NOBODY
    view.receivers[0] = first_out
    if is_double:
        view.tribute = DOUBLE_TRIBUTE
        view.n_payers = 2
        # The higher card goes to the first player out, and on a tie that of the next seat.
        payer = seat_after(first_out, 1)
        if _top_height(state, payer) < _top_height(state, partner_of(payer)):
            payer = partner_of(payer)
        view.payers[0] = payer
        view.payers[1] = partner_of(payer)
        view.receivers[1] = partner_of(first_out)
    else:
        view.tribute = SINGLE_TRIBUTE
        view.n_payers = 1
        view.payers[0] = _SUM_OF_SEATS - first_out - order[1] - order[2]
    big_jokers = 0
    for debt in range(view.n_payers):
        big_jokers += w.count(state.counts[view.payers[debt]], w.BIG)
    resist = view.rules.resist
    if big_jokers == 2 and (resist == _ALWAYS_RESIST or (resist == _DOUBLE_RESISTS and is_double)):
        view.tribute = RESISTED


@kernel
def _top_height(state: StateRecord, seat: int) -> int:
    """The height of the card that the seat would pay."""
    return top_cards(state.once[seat] & ~state.public.wild, state.public.level)[0]


@kernel
def _next_exchange(view: ViewRecord) -> None:
    """Ask for the next payment, or once all are made for the next return, or else start play."""
    done = view.n_exchanged
    if view.tribute == RESISTED or not view.rules.tribute or done == 2 * view.n_payers:
        view.stage = PLAYING
        view.seat = _leader(view)
    elif done < view.n_payers:
        view.stage = PAYING
        view.seat = view.payers[done]
    else:
        view.stage = RETURNING
        view.seat = view.receivers[done - view.n_payers]


@kernel
def _leader(view: ViewRecord) -> int:
    """The seat that leads after a tribute."""
    if view.tribute == RESISTED or view.rules.tribute_lead == _WINNER_LEADS:
        return view.receivers[0]
    if view.tribute == SINGLE_TRIBUTE and view.rules.tribute_lead == _PAYERS_PARTNER_LEADS:
        return partner_of(view.payers[0])
    return view.payers[0]


@kernel
def _hand_over(state: StateRecord, card: int) -> None:
    """Pay or return the card in the mask."""
    view = state.public
    if view.stage == PAYING:
        debt = view.n_exchanged
        taker = view.receivers[debt]
        view.paid[debt] = lowest_bit(card)
    else:
        debt = view.n_exchanged - view.n_payers
        taker = view.payers[debt]
        view.returned[debt] = lowest_bit(card)
    once, twice = w.without(view.once, view.twice, card, 0)
    tricks.set_hand(state, view.seat, once, twice)
    second_copy = state.once[taker] & card
    tricks.set_hand(state, taker, state.once[taker] | card, state.twice[taker] | second_copy)
    view.left[view.seat] -= 1
    view.left[taker] += 1
    view.n_exchanged += 1
    _next_exchange(view)


@inlined
def step(state: StateRecord, move: int, once: int, twice: int) -> None:
    """Make a legal move with the cards in these masks."""
    view = state.public
    if view.stage != PLAYING:
        _hand_over(state, once)
        return
    tricks.take_turn(state, move, once, twice, passers_may_play=True)
    if tricks.team_is_out(view, view.seat):
        view.stage = OVER
        state.winner = team_of(view.order[0])
        return
    if view.rules.after_out == _PARTNER_ENDS_TRICK and view.left[view.holder] == 0:
        # The seat after the partner is never asked, and bots read that from `waiting`.
        view.waiting &= ~(1 << seat_after(view.holder, 3))
    tricks.move_on(view, partner_leads=True)


@kernel
def score(state: StateRecord) -> int:
    """The levels that the winners gain."""
    view = state.public
    if view.n_out == 2:
        return 3
    return 2 if view.order[2] == partner_of(view.order[0]) else 1


@kernel
def add_rows(state: StateRecord, out: Output) -> None:
    """Add a finished deal's rows of `seats`, `deals`, `tributes` and `plays`."""
    view = state.public
    setup = state.setup
    rows.add_seats(out.seats, state)

    deals = out.deals
    row = rows.add_deal(deals, state)
    deals.level[row] = view.level
    deals.gain[row] = score(state)
    deals.tribute[row] = view.tribute
    deals.level_team[row] = NULL if view.tribute == NO_TRIBUTE else team_of(setup.previous_order[0])
    deals.previous_order[row] = rows.order_label(setup.previous_order)
    deals.level_before_0[row] = setup.levels[0]
    deals.level_before_1[row] = setup.levels[1]

    tributes = out.tributes
    for debt in range(view.n_exchanged // 2):
        row = tributes.rows
        tributes.rows += 1
        tributes.deal_id[row] = setup.deal_id
        tributes.payer[row] = view.payers[debt]
        tributes.receiver[row] = view.receivers[debt]
        tributes.paid[row] = view.paid[debt]
        tributes.returned[row] = view.returned[debt]

    if state.run.with_plays:
        first = rows.add_plays(out.plays, state, _N_PLAY_RANKS)
        for index in range(view.turn):
            out.plays.wilds[first + index] = moves.wilds(view.history[index].move)
