"""The words for the columns of a sheet, in English and Chinese.

A column says one thing, its *field*, of the whole row or of one *owner*: a seat, a place or a side. A heading
names the field, the owner or both, in either order. An owner alone says who that is. So 南, 头游, 南北, 名次南,
级数A and 胜者2 need no rule each, and nor do the layouts that are made of them.
"""

import re
from collections.abc import Mapping
from functools import lru_cache

from simulator.cards.names import listed
from simulator.cards.notation import SEAT_NAMES, excerpt, plain_text
from simulator.errors import InputError
from simulator.games import GAMES
from simulator.language import Message
from simulator.records.formats.dates import ORDERS
from simulator.records.formats.facts import fact_names
from simulator.records.formats.notes import unknown_word
from simulator.records.formats.remarks import OWN, REMARKS
from simulator.records.formats.values import plain_word

FILE_COLUMNS = ("game", "rules", "paipu")
TURN_COLUMNS = ("turn", "trick", "seat", "player", "kind", "play_rank", "cards")
PLAYER_COLUMNS = tuple(name.lower() for name in SEAT_NAMES)
FACT_COLUMNS = tuple(dict.fromkeys(name for game in GAMES for name in fact_names(game)))
PLACE_COLUMNS = ("first", "second", "third", "last")

SEATED_SIDES = ("south_north", "east_west")
LISTED_SIDES = ("team_a", "team_b")
WINNERS_AND_LOSERS = ("winner", "loser")
SIDE_PAIRS = (SEATED_SIDES, LISTED_SIDES, WINNERS_AND_LOSERS)

OWN_PREFIX = f"{OWN}:"
"""Makes any heading one of the user's own."""
MATCH_OR_DEAL = "match_or_deal"
"""局 is a deal to some, and to others a match whose deals are 副."""
DATES_IN_ORDER = {f"date_{order}": order for order in ORDERS}
"""The names for a column of dates such as 3/4/24, which say in what order the day, month and year stand."""

_ROW_FIELDS = {
    "match_id": "match match_no match_number match_# matchid 场 场次 场号 场数 第几场 比赛 比赛编号 对局id 对局编号",
    "deal_id": "deal deal_number deal_# dealid 副 副数 副次 副号 第几副 把 把数 第几把",
    MATCH_OR_DEAL: "局 局数 局次 局号 第几局 盘 盘数",
    "game": "游戏",
    "rules": "规则",
    "level": "级牌 本副级牌 本副级数 当前级牌 当前级数 本局级 本局级牌 本局级数 打几 级 级数 级别",
    "finish_order": "名次 完牌顺序 出完顺序 游次 玩家排名 finishing_order",
    "gain": "升级 升级数 升几级 升级情况",
    "outcome": "结果 比赛结果 本局结果 本副结果 result",
    "own_result": "胜负 输赢 won",
    "final": "比分 最终比分 final_score final_levels",
    "tribute": "进贡 贡",
    "resisted": "抗贡 是否抗贡",
    "penalty": "判罚 判负",
    "leader": "首出 先出",
    "win_by": "赢法 胜法 获胜方式",
    "snow": "雪",
    "score": "得分 积分",
    "quitter": "逃跑",
    "seat": "座位 方位",
    "player": "玩家 选手 姓名",
    "kind": "牌型",
    "play_rank": "rank",
    "cards": "牌 出牌",
    "hand": "手牌 起手牌",
    "date": "日期 比赛日期 day",
    "time": "时间 比赛时间 日期时间 开始时间 对局时间 datetime date_time timestamp played_at start_time",
    "table": "桌 桌号 桌次 台 台号 台次 房间 房间号 table_no table_number table_# room",
    "round": "轮 轮次 轮数 第几轮 round_no round_number round_#",
    "group": "组 组别 小组",
    "session": "evening",
    "event": "赛事",
    "site": "地点",
    "note": "备注 notes",
}
"""The words for each field of a whole row. Where a sheet has two of them, the earlier counts."""

_OWNERS = {
    "south": "south s 南 南家 本家 自家",
    "east": "east e 东 東 东家 東家 下家",
    "north": "north n 北 北家 对家 對家",
    "west": "west w 西 西家 上家",
    "first": "first 1st 头游 上游 一游 1游 第一名 第1名 第一 头跑",
    "second": "second 2nd 二游 2游 第二名 第2名 第二",
    "third": "third 3rd 三游 3游 第三名 第3名 第三",
    "last": "last fourth 4th 末游 下游 四游 4游 第四名 第4名 第四",
    "south_north": "southnorth northsouth ns sn 南北 北南",
    "east_west": "eastwest westeast ew 东西 西东 東西",
    "team_a": "a 甲 蓝 主 我 blue home",
    "team_b": "b 乙 红 客 对 敌 对手 red away",
    "winner": "winner winners winning 胜方 赢家 赢方 获胜方 胜者 胜队 获胜者 获胜队 获胜 胜",
    "loser": "loser losers losing 负方 败方 输家 输方 败者 负者 负队 败队 失败方 负 败",
}
_SIDES = tuple(owner for pair in SIDE_PAIRS for owner in pair)
_TEAM_WORDS = "队伍 队名 组合 搭档 队 方 team side pair"
_OWNED_FIELDS = {
    "players": ("选手 玩家 队员 姓名 players player names name", (*PLAYER_COLUMNS, *PLACE_COLUMNS, *_SIDES)),
    "place": ("名次 游次 排名 游数 place position finish rank", PLAYER_COLUMNS),
    "hand": ("手牌 牌 hand cards", PLAYER_COLUMNS),
    "result": ("结果 胜负 result", (*SEATED_SIDES, *LISTED_SIDES)),
    "level": ("最终级数 最终级别 级数 级别 级牌 级 finallevel level", _SIDES),
    "gain": ("升级数 升级 gain", (*SEATED_SIDES, *LISTED_SIDES)),
    "score": ("得分 积分 比分 分数 score", _SIDES),
    "total": ("总得分 总分 场分 totalscore finalscore total", _SIDES),
}
"""The words for each field that has an owner, and the owners that it may have."""

_FIELD_OF_ALIAS = {word: name for name, words in _ROW_FIELDS.items() for word in words.split()}
_OWNER_OF_WORD = {word: owner for owner, words in _OWNERS.items() for word in words.split()}
_FIELD_OF_WORD = {word: field for field, (words, _) in _OWNED_FIELDS.items() for word in words.split()}
_NUMBERS = {"1": 0, "一": 0, "2": 1, "二": 1, "3": 2, "三": 2, "4": 3, "四": 3}
_NEED_MORE = frozenset(("a", "b", *"甲乙蓝红主客我对敌胜负败", "winning", "losing"))
"""Words that are an owner only with another."""
_PART = re.compile(
    "|".join(
        sorted([*_OWNER_OF_WORD, *_FIELD_OF_WORD, *_TEAM_WORDS.split(), *_NUMBERS], key=len, reverse=True)
    )
)
_LONGEST_HEADING = 30

ROW_NAMES = frozenset(
    (*_ROW_FIELDS, *DATES_IN_ORDER, "ended_by", *FILE_COLUMNS, *TURN_COLUMNS, *FACT_COLUMNS, *REMARKS)
)
_OFFERED_NAMES = (
    *("match", "deal", *PLAYER_COLUMNS, *SEATED_SIDES, *LISTED_SIDES, "finish_order", *PLACE_COLUMNS),
    *(*WINNERS_AND_LOSERS, "gain", "level", "score", "win_by", "snow", "level_a", "level_b", "result_a"),
    *("result_b", "seat", "player", "cards", "hand", "own_result", *REMARKS, OWN),
)


def hint_in(heading: str) -> str:
    """What stands in the brackets at the end of a heading."""
    return plain_text(heading).removeprefix(without_hint(heading)).strip(" ()")


def owned(field: str, owner: str) -> str:
    """The name of the column for a field of an owner."""
    return f"{field}_{owner}"


@lru_cache(maxsize=1 << 13)
def plain_heading(cell: str) -> str:
    """A heading as one plain word, without a colon at its end."""
    word = " ".join(plain_word(cell).split()).rstrip(":. ")
    return word.replace(" ", "_" if word.isascii() else "")


def without_hint(heading: str) -> str:
    """A heading without the brackets at its end."""
    return re.sub(r"(?<=\S)\s*\([^()]*\)$", "", plain_text(heading))


@lru_cache(maxsize=1 << 13)
def name_of(heading: str) -> str:
    """The name of the column with this heading; empty if the heading is not known."""
    word = plain_heading(heading)
    name = word if word in ROW_NAMES else _FIELD_OF_ALIAS.get(word) or _owned_name(word)
    if not name and word.endswith(")") and without_hint(heading) != plain_text(heading):
        return name_of(without_hint(heading))
    return name


def preference(heading: str) -> int:
    """Of two headings for one column, that with the lower number counts. The column's own name is lowest."""
    word = plain_heading(without_hint(heading))
    words = (_ROW_FIELDS | _OWNERS).get(name_of(heading), "").split()
    if word == name_of(heading):
        return 0
    return 1 + words.index(word) if word in words else 1 + len(words)


def _owned_name(word: str) -> str:
    """The name for a heading that is made of an owner, a field and a number, or some of those."""
    run_together = re.sub(r"[\W_]", "", word)
    parts = _PART.findall(run_together) if len(word) <= _LONGEST_HEADING else []
    if "".join(parts) != run_together or (len(parts) == 1 and parts[0] in _NEED_MORE):
        return ""
    owners = [_OWNER_OF_WORD[part] for part in parts if part in _OWNER_OF_WORD]
    fields = [_FIELD_OF_WORD[part] for part in parts if part in _FIELD_OF_WORD]
    numbers = [_NUMBERS[part] for part in parts if part in _NUMBERS]
    is_team = len(parts) > len(owners) + len(fields) + len(numbers)
    if len(parts) > 1 and any(part in "senw" for part in parts) and run_together == word and word.isascii():
        return ""  # The s of `scores` is not South.
    if not owners and numbers and fields == ["place"]:
        return PLACE_COLUMNS[numbers[0]]
    if not owners and numbers and numbers[0] < len(LISTED_SIDES) and (is_team or "players" not in fields):
        owners = [LISTED_SIDES[numbers.pop(0)]] if is_team or fields else []
    if len(owners) != 1 or len(fields) > 1 or len(numbers) > 1:
        return ""
    (owner,) = owners
    field = fields[0] if fields else "players" if numbers else None
    if field is None or (field == "players" and owner not in _SIDES and not numbers):
        return owner
    is_numbered_wrongly = numbers and (field != "players" or owner not in _SIDES)
    return "" if is_numbered_wrongly or owner not in _OWNED_FIELDS[field][1] else owned(field, owner)


class GivenColumns:
    """What the user says that some headings mean: `columns` is a mapping, or text like `HEADING=name,...`."""

    def __init__(self, columns: Mapping[str, str] | str | None = None) -> None:
        self._names: dict[str, str] = {}
        self._unmet: dict[str, str] = {}
        for heading, typed in _pairs(columns):
            name = OWN if plain_word(typed) == OWN else name_of(typed)
            if not name:
                what = Message("unknown column name {name}", name=excerpt(typed))
                raise unknown_word(what, typed[:40], _OFFERED_NAMES)
            if self._names.setdefault(plain_heading(heading), name) != name:
                raise InputError(
                    Message("the heading {heading} is given two names", heading=excerpt(heading))
                )
            self._unmet[plain_heading(heading)] = heading

    def given_name(self, heading: str) -> str:
        """The name that the user gave this heading; empty if none."""
        if not self._names:
            return ""
        return self._names.get(plain_heading(heading)) or self._names.get(
            plain_heading(without_hint(heading)), ""
        )

    def with_names(self, names: Mapping[str, str]) -> "GivenColumns":
        """A copy that has these names too."""
        more = GivenColumns(names)
        more._names = self._names | more._names
        return more

    def name_of(self, heading: str) -> str:
        return self.given_name(heading) or name_of(heading)

    def meet(self, headings: list[str]) -> None:
        """Take the headings of a sheet that is read."""
        for heading in headings:
            self._unmet.pop(plain_heading(heading), None)
            self._unmet.pop(plain_heading(without_hint(heading)), None)

    def check_all_met(self) -> None:
        if self._unmet:
            headings = listed(map(excerpt, self._unmet.values()))
            raise InputError(Message("--columns names {headings}, which no sheet has", headings=headings))


def _pairs(columns: object) -> list[tuple[str, str]]:
    """Each heading with the name given to it. A heading may hold commas, since a name holds none."""
    if columns is None:
        return []
    if isinstance(columns, Mapping) and all(isinstance(text, str) for text in (*columns, *columns.values())):
        return list(columns.items())
    if isinstance(columns, str):
        pair = r"\s*([^=]+)=([^=,;、]+)(?:[,;、]|$)"
        if re.fullmatch(f"(?>{pair})+", plain_text(columns)):
            return [(heading, name.strip()) for heading, name in re.findall(pair, plain_text(columns))]
    raise InputError(
        Message('columns are named as in "HEADING=name,HEADING=name", not {given}', given=excerpt(columns))
    )
