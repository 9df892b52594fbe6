"""The messages of the NJUPT competition protocol."""

import json
from functools import lru_cache
from typing import Any

import numpy as np

from simulator.bots.remote import actions
from simulator.bots.view import View
from simulator.cards import CARD_BITS, RANKS, SEATS, from_masks
from simulator.games import GUANDAN
from simulator.guandan.engine.deal import RESISTED
from simulator.guandan.options import GuandanRules
from simulator.guandan.referee.combinations import rank_value
from simulator.kernels.layouts import PAYING, PLAYING, RETURNING, SCRATCH
from simulator.kernels.moves import MOST_MOVES
from simulator.kernels.records import StateRecord, new_record

_STAGES = {"play": "play", "tribute": "tribute", "return": "back"}
_NOBODY = (-1, "null")


class Protocol:
    """Writes the messages of one run as JSON text, and reads the clients' replies.

    Clients know positions, which are the seats turned back by `turned_by`. The messages of a turn are put together from
    parts that are encoded once, since encoding would be most of its cost.
    """

    def __init__(self, rules: GuandanRules, games_wanted: int) -> None:
        self._rules = rules
        self._games_wanted = games_wanted
        self._games = 0
        self._draws = 0
        self._victories = [0] * SEATS
        self._turned_by = 0
        self._level = "2"
        self._scratch = new_record(SCRATCH)
        self._cards = np.empty((MOST_MOVES, 2), np.int64)
        self._begin_trick()

    def deal_begins(self, state: StateRecord, turned_by: int) -> dict[int, list[str]]:
        """The messages that open a deal, for each position."""
        public = state["public"]
        self._turned_by = turned_by
        self._level = RANKS[public["level"]]
        self._wild = int(public["wild"])
        self._begin_trick()
        ranks = [RANKS[level] for level in public["levels"]]
        levels = [
            {"selfRank": ranks[team], "oppoRank": ranks[1 - team], "curRank": self._level} for team in (0, 1)
        ]
        self._level_members = [json.dumps(of_team).strip("{}") for of_team in levels]

        resistance = []
        if public["tribute"] == RESISTED:
            payers = public["payers"][: public["n_payers"]]
            holders = [self._position(seat) for seat in payers if "HR" in self._hand(state, seat)]
            resistance.append(
                _notice("anti-tribute", antiNums=len(holders), antiNum=len(holders), antiPos=holders)
            )
        messages = {}
        for seat in range(SEATS):
            position = self._position(seat)
            beginning = _notice(
                "beginning", handCards=self._hand(state, seat), myPos=position, **levels[seat % 2]
            )
            messages[position] = [beginning, *resistance]
        return messages

    def stepped(self, state: StateRecord, stage_before: int) -> list[str]:
        """The notices for everybody after a move. Tributes and returns are announced once all are made."""
        if stage_before == PLAYING:
            return [self._turn_taken(state["public"])]
        view = View(GUANDAN, self._rules, state["public"])
        if stage_before == PAYING and view.stage == "return":
            paid = [[self._position(t.payer), self._position(t.receiver), t.paid] for t in view.tributes]
            return [_notice("tribute", result=paid)]
        if stage_before == RETURNING and view.stage == "play":
            returned = [
                [self._position(t.receiver), self._position(t.payer), t.returned] for t in view.tributes
            ]
            return [_notice("back", result=returned)]
        return []

    def deal_ends(self, state: StateRecord) -> list[str]:
        """The notices of a deal's result, and of the match's if that has ended too."""
        run, public = state["run"], state["public"]
        out = public["order"][: public["n_out"]].tolist()
        not_out = sorted(set(range(SEATS)) - set(out), key=lambda seat: public["left"][seat])
        order = [self._position(seat) for seat in out + not_out]
        cards_left = [[self._position(seat), self._hand(state, seat)] for seat in not_out]
        messages = [_notice("episodeOver", order=order, curRank=self._level, restCards=cards_left)]
        if run["deal_no"] == 0:  # The next deal is the first of its match.
            self._count_game(state)
            if run["in_matches"]:
                messages.append(_notice("gameOver", curTimes=self._games, settingTimes=self._games_wanted))
        return messages

    def run_ends(self) -> list[str]:
        return [_notice("gameResult", victoryNum=self._victories, draws=[self._draws] * SEATS)]

    def request(self, view: View) -> tuple[str, list[actions.Action]]:
        """The message that asks for a move, and the actions that its indices stand for."""
        record, scratch = view._record, self._scratch
        once, twice = int(record["once"]), int(record["twice"])
        left = view.cards_left
        count = GUANDAN.engine.list_moves(record, scratch, self._cards)
        listed = actions.legal_actions(scratch["moves"][:count].tolist(), once, twice, self._wild)
        seats = ", ".join(
            f'{{"rest": {left[(position + self._turned_by) % SEATS]}, "playArea": {action}}}'
            for position, action in enumerate(self._shown)
        )
        message = (
            f'{{"type": "act", "stage": "{_STAGES[view.stage]}", "handCards": {_hand_text(once, twice, self._level)},'
            f' "publicInfo": [{seats}], {self._level_members[view.seat % 2]}, {self._trick()},'
            f' "actionList": [{", ".join([action.text for action in listed])}], "indexRange": {len(listed) - 1}}}'
        )
        return message, listed

    def chosen_index(self, reply: str | bytes) -> int | None:
        """The `actIndex` of a reply, or None if it has none."""
        try:
            index = json.loads(reply)["actIndex"]
        except (ValueError, LookupError, TypeError, RecursionError):
            return None
        return index if type(index) is int else None

    def _count_game(self, state: StateRecord) -> None:
        """Count a finished match, or an independent deal, among the victories or the draws."""
        if state["run"]["in_matches"]:
            standing = state["match"]["levels"]
        else:
            standing = [state["winner"] == team for team in (0, 1)]
        self._games += 1
        self._draws += int(standing[0] == standing[1])
        for seat in range(SEATS):
            team = seat % 2
            self._victories[self._position(seat)] += int(standing[team] > standing[1 - team])

    def _position(self, seat: int) -> int:
        return int(seat - self._turned_by) % SEATS

    def _begin_trick(self) -> None:
        self._last = self._best = _NOBODY
        self._shown = ["null"] * SEATS

    def _turn_taken(self, public: Any) -> str:
        """Note the last turn, and return its notice."""
        seat, _, move, once, twice, _ = public["history"][public["turn"] - 1].item()
        position = self._position(seat)
        action = actions.action_text(move, once, twice, self._wild)
        self._last = position, action
        self._shown[position] = action
        if move:
            self._best = self._last
        notice = f'{{"type": "notify", "stage": "play", {self._trick()}}}'
        if not public["to_beat"]:
            self._begin_trick()
        return notice

    def _trick(self) -> str:
        """The JSON members for the trick's last action and for its best."""
        return '"curPos": {}, "curAction": {}, "greaterPos": {}, "greaterAction": {}'.format(
            *self._last, *self._best
        )

    def _hand(self, state: StateRecord, seat: int) -> list[str]:
        return _sorted_hand(state["once"][seat], state["twice"][seat], self._level)


@lru_cache(maxsize=16)
def _sorting_keys(level: str) -> dict[str, tuple[int, int]]:
    """Each card's key for sorting a hand from low to high."""
    return {card: (rank_value(card[1], level), bit) for card, bit in CARD_BITS.items()}


def _sorted_hand(once: int, twice: int, level: str) -> list[str]:
    return sorted(from_masks(once, twice), key=_sorting_keys(level).__getitem__)


@lru_cache(maxsize=16)
def _hand_text(once: int, twice: int, level: str) -> str:
    return json.dumps(_sorted_hand(once, twice, level))


def _notice(stage: str, **details: Any) -> str:
    return json.dumps({"type": "notify", "stage": stage, **details})
