"""What the columns of a sheet hold, by their headings in English or Chinese."""

import re
from difflib import get_close_matches
from functools import lru_cache
from itertools import zip_longest

from simulator.cards.notation import SEAT_NAMES, excerpt, seat_named
from simulator.games import GAMES
from simulator.language import Message
from simulator.records.formats.deal_builder import REMARKS, RESULTS, FileError
from simulator.records.formats.facts import fact_names
from simulator.records.formats.notes import Note, at_line
from simulator.records.formats.values import plain_word

FILE_COLUMNS = ("game", "rules", "paipu")
TURN_COLUMNS = ("turn", "trick", "seat", "player", "kind", "play_rank", "cards")
PLAYER_COLUMNS = tuple(name.lower() for name in SEAT_NAMES)
FACT_COLUMNS = tuple(dict.fromkeys(name for game in GAMES for name in fact_names(game)))
PLACE_COLUMNS = ("first", "second", "third", "last")

ALIASES = {
    word: name
    for name, words in {
        "match_id": "match_no match_number match_# matchid 场 场次 场号 场数 第几场 比赛 比赛编号",
        "deal_id": "deal_number deal_# dealid 副 副数 副次 副号 第几副 把 把数 第几把",
        "game": "游戏",
        "rules": "规则",
        "level": "级牌 级 级数 级别 打几 本副级牌 当前级牌",
        "finish_order": "名次 完牌顺序 出完顺序 游次",
        "first": "first 1st 头游 上游 一游 第一名 头跑",
        "second": "second 2nd 二游 第二名",
        "third": "third 3rd 三游 第三名",
        "last": "last fourth 4th 末游 下游 四游 第四名",
        "winner": "胜方 赢家 赢方 获胜方 胜者 胜队",
        "gain": "升级 升级数 升几级",
        "outcome": "结果",
        "tribute": "进贡 贡",
        "leader": "首出 先出",
        "win_by": "赢法 胜法 获胜方式",
        "snow": "雪",
        "score": "得分 积分",
        "quitter": "逃跑",
        "seat": "座位 方位",
        "player": "玩家 选手",
        "kind": "牌型",
        "cards": "牌 出牌",
        "date": "日期 比赛日期",
        "event": "赛事",
        "site": "地点",
        "note": "备注",
    }.items()
    for word in words.split()
}
"""Other words for a column or a tag. Each gives way to a column with the name itself."""

_SYNONYMS = {"deal": "deal_id", "match": "match_id", "rank": "play_rank"}
"""Words that count as the name itself."""
_MATCH_OR_DEAL = ("局", "局数", "局次", "局号", "第几局", "盘", "盘数")
"""A deal to some, and to others a match whose deals are 副."""
_PARTS_OF_A_MATCH = ("轮", "轮次", "桌", "桌号", "台号")
"""Beside a column of deals, these name the match."""
_OCCASION_OF_WORD = {
    word: what
    for what, words in {
        "table": "table table_no table_number table_# group room 桌 桌号 桌次 台 台号 台次 组 组别 小组 房间 房间号",
        "round": "round round_no round_number round_# 轮 轮次 轮数 第几轮",
        "date": "date day evening session 日期 比赛日期",
        "time": "time datetime timestamp 时间 比赛时间",
        "event": "event site 赛事 地点",
    }.items()
    for word in words.split()
}
"""Columns that say where or when a match was played, and so can tell two matches of one number apart."""
_ORDER_OR_PLACES = ("名次", "游次")

_NUMERIC_TWINS = {twin.name for game in GAMES for table in game.tables.values() for twin in table.twins()}
_NOT_READ = frozenset(
    (
        "trick",
        "n_cards",
        "cards_left",
        "wilds",
        "reports",
        "points",
        "team",
        "dataset",
        *_NUMERIC_TWINS,
        *REMARKS,
    )
)
"""Columns that are known but not needed: remarks, and those of the views that follow from the others."""
_NAMES = frozenset(
    (
        "deal_id",
        "match_id",
        "ended_by",
        *FILE_COLUMNS,
        *TURN_COLUMNS,
        *PLAYER_COLUMNS,
        *FACT_COLUMNS,
        *_NOT_READ,
    )
)
_KNOWN_WORDS = _NAMES | {*ALIASES, *_MATCH_OR_DEAL, *_PARTS_OF_A_MATCH}
_PLAY_NAMES = ("cards", "first", *RESULTS)
_PLAY_WORDS = frozenset((*_PLAY_NAMES, *(word for word, name in ALIASES.items() if name in _PLAY_NAMES)))
"""Every header has one of these: a column of cards or of results."""
_SEAT_INITIALS = frozenset("senw")


def is_header(cells: list[str]) -> bool:
    """Whether a row has `finish_order`, or two headings that we know, one of them for cards or a result."""
    if _PLAY_WORDS.isdisjoint(map(_plain_heading, cells)):
        return False
    words = _words(cells)
    return "finish_order" in words or len(_KNOWN_WORDS.intersection(words)) > 1


def with_row_above(cells: list[str], above: list[str]) -> list[str]:
    """Fill the gaps of a header with the headings above, as where 名次 stands over the four places."""
    headings = [
        cell or (upper if word in _KNOWN_WORDS or word in _OCCASION_OF_WORD else "")
        for cell, upper, word in zip_longest(cells, above, _words(above), fillvalue="")
    ]
    while len(headings) > len(cells) and not headings[-1]:
        headings.pop()
    return headings


class Header:
    """The meaning of each column of a sheet. A column is known by its index."""

    def __init__(self, cells: list[str], line: int) -> None:
        self.headings = cells
        """As they were typed."""
        self._words = _words(cells)
        self.names = [word if word in _NAMES else self._name_of_alias(word) for word in self._words]
        """The name of each column; empty for one of the user's own."""
        self._name_match_and_deal()
        self.has_turns = "cards" in self.names
        """Whether a row is a turn. Otherwise it is a deal."""
        self.is_export = "paipu" in self.names
        self.match_columns = [at for at, name in enumerate(self.names) if name == "match_id"]
        self.occasion_columns = self._find_occasion_columns()
        """The columns that say where or when, each as "table", "round", "date", "time" or "event"."""
        self.read_columns = [at for at, name in enumerate(self.names) if name and name not in _NOT_READ]
        self.remark_columns = {
            at: name or word
            for at, (name, word, _) in enumerate(self._columns())
            if word and name in ("", *REMARKS)
        }
        """The columns that no table keeps, with their names or headings."""
        self.unnamed_columns = [at for at, cell in enumerate(cells) if not cell]
        self.aliases = {name: heading for name, word, heading in self._columns() if name and name != word}
        """The heading of each column that goes by another word."""
        self.order_may_be_places = any(word in _ORDER_OR_PLACES for word in self._words)
        self._check_headings(line)

    def by_name(self, cells: list[str]) -> dict[str, str]:
        """A row's cells by the names of their columns."""
        return dict(zip(self.names, cells + [""] * len(self.names), strict=False))

    def gives_way_to(self, cells: list[str]) -> bool:
        """Whether a later row is a header. Players may be called anything, so most of it must be headings."""
        if not is_header(cells):
            return False
        words = [word for word in _words(cells) if word]
        is_same = words == [word for word in self._words if word]
        return is_same or 2 * len(_KNOWN_WORDS.intersection(words)) > len(words)

    def explain(self, note: Note) -> None:
        """Name the columns that are not read, and those whose meaning is a guess."""
        tables = [at for at, what in self.occasion_columns.items() if what == "table" and self.match_columns]
        unread = [
            at
            for at, heading in enumerate(self.headings)
            if heading and at not in (*self.read_columns, *tables)
        ]
        if self.is_export:
            unread = [at for at in unread if self.names[at] != "trick"]
        if unread:
            headings = ", ".join(self.headings[at][:40] for at in unread)
            note(Message("these columns are not read: {names}", names=headings))
        if not self.match_columns and any(not self.names[at] for at in unread):
            note(Message("no column is headed match (场次), so the deals are taken as independent"))
        for at, (name, word, heading) in enumerate(self._columns()):
            if at in tables or (name == "match_id" and word in (*_MATCH_OR_DEAL, *_PARTS_OF_A_MATCH)):
                note(Message("each new value of {cell} is taken to start a match", cell=heading))
            elif name == "deal_id" and word in _MATCH_OR_DEAL:
                note(Message("the column {cell} is taken to number the deals", cell=heading))

    def _columns(self) -> list[tuple[str, str, str]]:
        """Each column's name, its heading in plain form, and its heading as typed."""
        return list(zip(self.names, self._words, self.headings, strict=True))

    def _name_of_alias(self, word: str) -> str:
        """The name that another word stands for; empty if it is unknown, or other columns make it needless."""
        name = ALIASES.get(word, "")
        all_names = {ALIASES.get(other, other) for other in self._words}
        if name in PLACE_COLUMNS:
            # Beside a finish order, First and Last are more likely somebody's own columns.
            is_needless = "finish_order" in all_names or "first" not in all_names
        elif name == "outcome":
            is_needless = bool(all_names & {"finish_order", "second", "gain", "win_by", "snow", "cards"})
        else:
            is_needless = name in self._words
        return "" if is_needless else name

    def _name_match_and_deal(self) -> None:
        """Settle the headings whose meaning depends on whether another column numbers the deals."""
        candidates = [at for at, word in enumerate(self._words) if word in _MATCH_OR_DEAL]
        if candidates and "deal_id" not in self.names:
            self.names[candidates.pop()] = "deal_id"
        # In a sheet of turns, 轮 is a trick.
        if "deal_id" in self.names and "cards" not in self.names:
            candidates += [at for at, word in enumerate(self._words) if word in _PARTS_OF_A_MATCH]
        if "match_id" not in self._words:
            for at in candidates:
                self.names[at] = "match_id"

    def _find_occasion_columns(self) -> dict[int, str]:
        found = {}
        for at, word in enumerate(self._words):
            what = _OCCASION_OF_WORD.get(word)
            is_trick = what == "round" and self.has_turns
            if what and not is_trick and at not in self.match_columns:
                found[at] = what
        return found

    def _check_headings(self, line: int) -> None:
        """Refuse a column that is there twice, and one of the user's own that looks like a misspelling."""
        absent = _NAMES - {*self.names, *REMARKS}
        for name, word, heading in self._columns():
            may_repeat = name in ("", *REMARKS) or (name == "match_id" and name != word)
            if not may_repeat and self.names.count(name) > 1:
                raise FileError(at_line(Message("the column {name} is there twice", name=name), line))
            if word not in _KNOWN_WORDS and (close := get_close_matches(word, absent, n=1, cutoff=0.8)):
                reason = Message(
                    "unknown column {cell} (did you mean {name}?)", cell=excerpt(heading), name=close[0]
                )
                raise FileError(at_line(reason, line))


@lru_cache(maxsize=1000)
def _plain_heading(cell: str) -> str:
    """A heading as one plain word, without a colon or a hint in brackets at its end."""
    word = re.sub(r"(?<=\S) ?(\([^()]*\)|[:.])$", "", " ".join(plain_word(cell).split()))
    return word.replace(" ", "_" if word.isascii() else "")


def _words(cells: list[str]) -> list[str]:
    """The headings in plain form, with seats and synonyms under their names."""
    words = [_plain_heading(cell) for cell in cells]
    # An initial is a seat only among all four: `n` alone is more likely a count.
    has_all_initials = _SEAT_INITIALS.issubset(words)
    for at, word in enumerate(words):
        seat = seat_named(word)
        if seat is None or word.isdigit() or (word in _SEAT_INITIALS and not has_all_initials):
            words[at] = _SYNONYMS.get(word, word)
        else:
            words[at] = PLAYER_COLUMNS[seat]
    return words
