"""Reading datasets whole, and writing their deals as other platforms log them."""

import io
from pathlib import Path

import openpyxl
import pyarrow.parquet as pq

import analytics
from analytics.records.stored import opened
from simulator.cards import Play
from simulator.games import GUANDAN
from simulator.guandan.referee.combinations import stand_ins

SAMPLES = Path(__file__).parents[2] / "data" / "records"


def sample(name):
    return (SAMPLES / name).read_text(encoding="utf-8-sig")


def workbook(**sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def query(folder, sql):
    with analytics.open(folder) as dataset:
        return dataset.sql(sql).fetchall()


def tables(folder):
    """The stored rows of every table that has any. The views follow from these, and are far slower to open."""
    found = {}
    for name in ("hands", "seats", "deals", "plays", "tributes", "matches", "sides"):
        files = sorted(Path(folder, name).glob("*.parquet"))
        rows = [row for file in files for row in zip(*pq.read_table(file).to_pydict().values(), strict=True)]
        if rows:
            found[name] = sorted(rows, key=lambda row: (row[0], repr(row)))
    assert found
    return found


def deals_of(folder):
    with opened(folder) as stored:
        return [deal.rows for deal in stored.all_deals()]


def botzone_log(rows):
    def ids(cards):
        jokers = {"SB": 52, "HR": 53}
        return [
            (jokers.get(card) or 4 * "A23456789TJQK".index(card[1]) + "HDSC".index(card[0])) + 54 * (at % 2)
            for at, card in enumerate(cards)
        ]

    def claim(row):
        cards = (row["cards"] or "").split()
        if not row["wilds"]:
            return cards
        naturals = [card for card in cards if card != "H" + level]
        meant = stand_ins(Play(row["kind"], row["play_rank"], tuple(cards)), level, GUANDAN.rules())
        free_rank = "4" if row["play_rank"] == "3" else "3"
        other_suit = "C" if naturals and naturals[0][0] == "D" else "D"
        return naturals + [(other_suit + card.replace("any", free_rank))[-2:] for card in meant]

    (deal,) = rows["deals"]
    level, previous = deal["level"], deal["previous_order"]
    last = [seat for seat in range(4) if seat not in previous]
    opening = {
        "allocation": [ids(hand["cards"].split()) for hand in rows["hands"]],
        "level": level.replace("T", "0"),
        "tribute": len(last) if previous else 0,
        "first": previous[0] if previous else None,
        "last": last[0] if previous else None,
    }
    exchanges = [(seat, "deal", []) for seat in range(4)]
    exchanges += [(seat, "tribute", []) for seat in last if deal["tribute"] == "resisted"]
    exchanges += [(row["payer"], "tribute", ids([row["paid"]])) for row in rows["tributes"]]
    exchanges += [(row["receiver"], "return", ids([row["returned"]])) for row in rows["tributes"]]
    for row in rows["plays"]:
        exchanges.append((row["seat"], "play", [ids((row["cards"] or "").split()), ids(claim(row))]))
    log = []
    for seat, stage, response in exchanges:
        request = {"command": "request", "content": {str(seat): {"stage": stage}}}
        log.append({"output": request | {"display": {} if log else opening}, "verdict": "OK"})
        log.append({str(seat): {"verdict": "OK", "response": response}})
    return [*log, {"output": {"command": "finish", "content": dict.fromkeys("0123", 0)}}]


def kscb_round(rows):
    def tiles(cards):
        jokers = {"SB": 94, "HR": 95}
        return [
            jokers.get(c) or 16 * " DHCS".index(c[0]) + " A23456789TJQK".index(c[1]) for c in cards.split()
        ]

    def transfer(giver, taker, card, code):
        return {"from": uids[giver], "uid": uids[taker], "tile": tiles(card)[0], "type": code}

    (deal,) = rows["deals"]
    uids, previous = ["P1", "P2", "P3", "P4"], deal["previous_order"]
    banker = previous[0] if previous else deal["leader"]
    host, guest = (" A23456789TJQK".index(deal[f"level_before_{(banker + n) % 2}"]) for n in (0, 1))
    events = [
        {"event_id": 13, "uid": "A5", "data": {"bankeruid": uids[banker], "newround": not previous}},
        {"event_id": 1, "data": {"hostteam": {"level": host}, "guestteam": {"level": guest}}},
        *({"event_id": 2, "uid": uids[row["seat"]], "tiles": tiles(row["cards"])} for row in rows["hands"]),
        {"event_id": 9, "uid": "P1", "data": {"melds": None}},
    ]
    if rows["tributes"]:
        paid = [transfer(row["payer"], row["receiver"], row["paid"], 2) for row in rows["tributes"]]
        returned = [transfer(row["receiver"], row["payer"], row["returned"], 1) for row in rows["tributes"]]
        events.append({"event_id": 8, "uid": "A5", "data": paid + returned})
    patterns = ["single", "pair", "tube", "triple", "plate", "straight", "full_house"]
    for row in rows["plays"]:
        event = {"event_id": 3 if row["cards"] else 4, "uid": uids[row["seat"]]}
        pattern = patterns.index(row["kind"]) + 1 if row["kind"] in patterns else 8
        events.append(event | ({"tiles": tiles(row["cards"]), "pattern": pattern} if row["cards"] else {}))
    order = deal["finish_order"] + [seat for seat in range(4) if seat not in deal["finish_order"]]
    return {
        "game": "GuanDan",
        "events": events,
        "players": [{"chair_id": seat + 1, "uid": uids[seat]} for seat in (2, 0, 3, 1)],
        "result": {"players": [{"uid": uids[seat], "win_index": at + 1.0} for at, seat in enumerate(order)]},
        "sample_id": f"GD_ROUND_{deal['deal_id']:06}",
    }


def kscb_match(deals, number):
    return {"game": "GuanDan", "rounds": list(map(kscb_round, deals)), "sample_id": f"GD_MATCH_{number:04}"}


def stored(folder, table, *columns):
    """Some columns of a table's files, as tuples or, for one column, as its values."""
    rows = [
        row
        for file in sorted(Path(folder, table).glob("*.parquet"))
        for row in pq.read_table(file).to_pylist()
    ]
    return [row[columns[0]] if len(columns) == 1 else tuple(row[name] for name in columns) for row in rows]


def tags_of(folder):
    """The tags of each deal that has any, in order of id."""
    found = {}
    for deal_id, name, value in stored(folder, "tags", "deal_id", "name", "value"):
        found.setdefault(deal_id, {})[name] = value
    return [found[deal_id] for deal_id in sorted(found)]
