"""Measures the findings, and writes findings.md in docs/reference, with its charts and its files of figures."""

import argparse
import math
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

import analytics
import simulator
from analytics.presentation import figures, labels
from analytics.presentation.figures import NUMBER, POINTS, SHARE, SIGNED, WHOLE, Unit
from analytics.studies import luck
from analytics.studies.context import study_context
from analytics.what_ifs import lore
from simulator.language import speaking

REFERENCE = Path(__file__).parents[1] / "docs" / "reference"
BOTS = ("greedy", "heuristic", "expert")
DEALS = 50_000
DEALS_IN_A_MATCH = {"guandan": 10, "paoyao": 8}
COLUMNS = ["bot", "part", "finding", "estimate", "low", "high", "n"]

ABOVE_0 = (0, math.inf)
BELOW_0 = (-math.inf, 0)
OVER_HALF = (0.5, 1)


class Finding(NamedTuple):
    """A claim in words, and the row of a study's `table`, picked by `keys`, that bears it out."""

    words: str
    unit: str
    table: str
    keys: dict[str, Any]
    claim: tuple[float, float] | None = None
    """Where the figure must lie for the words to be true."""
    game: str = "guandan"


UNITS = {
    "points of win rate": POINTS,
    "points of matches": POINTS,
    "levels a deal": SIGNED,
    "deals a match": SIGNED,
    "score points gained": SIGNED,
    "jokers more": SIGNED,
    "bombs more": SIGNED,
    "score points lost": NUMBER,
}
"""The others are shares."""


def _effect(words: str, claim: Any, table: str = "effects", **keys: str) -> Finding:
    return Finding(words, "points of win rate", table, {"owed": "all", "measure": "won"} | keys, claim)


def _paoyao(words: str, unit: str, table: str, claim: Any, **keys: Any) -> Finding:
    return Finding(words, unit, table, keys, claim, "paoyao")


def _both(words: str, unit: str, table: str, claim: Any, **keys: Any) -> list[Finding]:
    return [
        Finding(f"{name}: {words}", unit, table, keys, claim, game) for game, name in labels.GAMES.items()
    ]


_CAREER = {"deals": 2000, "career_score": 140}
_BROKEN = {"size": "all", "fate": "broken up"}
_EARLY = {"fifth_of_deal": 1}
_SHORTER = {"plays_fewer": "all", "measure": "won"}
_BOMBS = {"measure": "natural_bombs"}
_ON_LESS_OFF = {"tribute": "on less off"}

# fmt: off
FINDINGS = {
    "tribute": [
        _effect("Tribute favours the winners", ABOVE_0, effect="whole rule"),
        _effect("It gains them levels", ABOVE_0, effect="whole rule", measure="score")._replace(unit="levels a deal"),
        _effect("The cards help them", ABOVE_0, effect="cards"),
        _effect("The payer's lead hurts them", BELOW_0, effect="lead"),
        _effect("A single tribute helps them", ABOVE_0, effect="whole rule", owed="single"),
        _effect("So does a double one", ABOVE_0, effect="whole rule", owed="double"),
        _effect("So does one between partners", ABOVE_0, effect="whole rule", owed="partner"),
        _effect("Resisting a double tribute helps the resisters", ABOVE_0, "resisting", owed="double"),
        _effect("Paid less resisted deals, which is no effect", None, "naive"),
        Finding("Tribute shortens a match", "deals a match", "matches", _ON_LESS_OFF | {"measure": "deals"}, BELOW_0),
        Finding("It makes comebacks rarer", "points of matches", "matches", _ON_LESS_OFF | {"measure": "comeback"},
                BELOW_0),
    ],
    "snow": [
        _paoyao("The flag wins over half the deals", "of deals", "wins", OVER_HALF, win_by="flag"),
        _paoyao("Snow is offered in over a tenth", "of deals", "offers", (0.1, 1), measure="offered"),
        _paoyao("The losers escape most offers", "of offers", "gain", OVER_HALF, play="live", measure="escaped"),
        _paoyao("Trying for snow pays each winner", "score points gained", "gain", ABOVE_0,
                play="live", measure="gain"),
        _paoyao("A loss of under 1 on an escape would cancel that", "score points lost", "break_even", (-1, 1),
              factor="all"),
        _paoyao("That loss, against losers with no points", "score points lost", "break_even", None,
              factor="loser_points", value="0"),
        _paoyao("Big snow ends a few deals in a hundred", "of deals", "readings", (0.01, 0.1),
              reading="as the dataset", measure="big"),
        _paoyao("`cards_in_hand=holder` leaves under one", "of deals", "readings", (0, 0.01),
              reading="cards_in_hand=holder", measure="big"),
        _paoyao("An even player seldom reaches 人 (140) in 2,000 deals", "of careers", "careers", (0, 0.05),
              edge=0, quit_rate=0, **_CAREER),
        _paoyao("One who wins 52% of deals often does", "of careers", "careers", (0.2, 1),
              edge=0.02, quit_rate=0, **_CAREER),
        _paoyao("Quitting 1% of deals undoes that edge", "of careers", "careers", (0, 0.01),
              edge=0.02, quit_rate=0.01, **_CAREER),
    ],
    "bombs": [
        *_both("the team with more bombs usually wins", "of deals", "advantage", OVER_HALF,
               extra_bombs="all", measure="won"),
        Finding("Guandan: over a tenth of natural bombs are broken up", "of bombs", "fates", _BROKEN, (0.1, 1)),
        _paoyao("Paoyao: fewer are", "of bombs", "fates", (0, 0.1), **_BROKEN),
        Finding("Guandan: few bombs fall in a deal's first fifth", "of bombs", "timing", _EARLY, (0, 0.2)),
        _paoyao("Paoyao: more than a fifth do", "of bombs", "timing", (0.2, 1), **_EARLY),
        Finding("Guandan: under half of bombs are beaten", "of bombs", "overbombed", {"rung": "all"}, (0, 0.5)),
        _paoyao("Paoyao: most are", "of bombs", "overbombed", OVER_HALF, rung="all"),
    ],
    "hands": [
        Finding("Guandan: the team that needs fewer plays usually wins", "of deals", "by_team_lead", _SHORTER,
                OVER_HALF),
        _paoyao("Paoyao: that team wins less than half", "of deals", "by_team_lead", (0, 0.5), **_SHORTER),
        *_both("that team holds fewer jokers", "jokers more", "shorter_holds", BELOW_0, measure="jokers"),
        Finding("Guandan: it holds more natural bombs", "bombs more", "shorter_holds", _BOMBS, ABOVE_0),
        _paoyao("Paoyao: it holds fewer natural bombs", "bombs more", "shorter_holds", BELOW_0, **_BOMBS),
        *_both("with equal strong cards, each play saved helps", "points of win rate", "play_worth", ABOVE_0,
               held_equal="all three"),
    ],
    "luck": [
        *_both("counting the hands names the winner", "of deals", "predicted", None, measure="winner_named"),
        *_both("it accounts for some of the score", "of the variance", "predicted", None, measure="score_explained"),
    ],
}
# fmt: on

SHUFFLES: dict[str, list[int | None]] = {
    "riffles": [None, 0, 1, 2, 3, 4, 5, 7, 10],
    "deal_packet": [1, 3, 27],
}
"""The grid of the sweep. Its first cell is the perfect shuffle."""
PACKETS = {1: "singly", 3: "in threes", 27: "27 at once"}


class ShuffleMeasure(NamedTuple):
    """Something that a shuffle may change, as SQL on a row of `deals` and its `bombs_a_hand`."""

    words: str
    sql: str
    is_share: bool = True


_BOMBS_A_HAND = ShuffleMeasure("natural bombs a hand", "bombs_a_hand", is_share=False)
SHUFFLE_MEASURES = {
    "guandan": [
        _BOMBS_A_HAND,
        ShuffleMeasure("double tribute owed", "len(previous_order) = 2"),
        ShuffleMeasure("tribute resisted", "tribute = 'resisted'"),
        ShuffleMeasure("previous winners win", "winner = level_team"),
    ],
    "paoyao": [
        _BOMBS_A_HAND,
        ShuffleMeasure("snow offered", "snow <> 'none'"),
        ShuffleMeasure("big snow", "snow = 'big'"),
    ],
}


def measure(bot: str, game: str, deals: int, workers: int | None) -> Iterator[tuple[Any, ...]]:
    """Play a dataset with one bot, study it, and yield its rows of findings.csv."""
    with tempfile.TemporaryDirectory(prefix="paipu-") as run:
        simulator.simulate(game, matches=deals // DEALS_IN_A_MATCH[game], bots=bot, out=run, workers=workers)
        rows = [*_findings(run, game, deals, workers), *_sayings(run, game, deals, workers)]
        if bot == "expert":  # It is one of the heuristic's rivals.
            rows += _contests(run, game, deals, workers)
    yield from ((bot, *row) for row in rows)


def _findings(run: str, game: str, deals: int, workers: int | None) -> Iterator[tuple[Any, ...]]:
    samples = {"tribute": deals // 3, "snow": deals // 3, "bombs": 1, "hands": 2 * deals}
    for part, of_both_games in FINDINGS.items():
        findings = [finding for finding in of_both_games if finding.game == game]
        if part == "luck":
            with study_context(run, deals, workers=workers) as context:
                tables = luck.predicted(context)
        elif findings:
            tables = analytics.study(part, run, sample=samples[part], workers=workers)
        for finding in findings:
            rows = tables[finding.table]
            for column, key in finding.keys.items():
                rows = rows[rows[column] == key]
            [row] = rows.to_dict("records")
            yield part, finding.words, *_figures(row)


def _sayings(run: str, game: str, deals: int, workers: int | None) -> Iterator[tuple[Any, ...]]:
    sayings = analytics.study("lore", run, sample=deals // 10, workers=workers)["sayings"]
    for row in sayings.to_dict("records"):
        name = row["read_as"] if row["saying"].isascii() else f"{row['saying']}: {row['read_as']}"
        yield f"{game} lore", name, *_figures(row)


def _contests(run: str, game: str, deals: int, workers: int | None) -> Iterator[tuple[Any, ...]]:
    """How far luck and skill decide between the heuristic and its rivals."""
    tables = analytics.study("luck", run, bots="heuristic", sample=deals // 10, workers=workers)
    wanted = (("gap", "won", "measure"), ("shares", "score", "source"), ("deals_needed", "score", "play"))
    for table, measure_name, key in wanted:
        rows = tables.get(table, pd.DataFrame(columns=["measure"]))
        for row in rows[rows["measure"] == measure_name].to_dict("records"):
            teams = f"{labels.GAMES[game]}: {labels.label('teams', row['teams'])}"
            yield f"contest {row[key]}", teams, *_figures(row)


def measure_shuffles(game: str, deals: int, workers: int | None) -> pd.DataFrame:
    """Sweep the shuffles, and return the game's rows of shuffles.csv.

    The first row of each measure is its mean after a perfect shuffle, and the others are differences from that.
    """
    columns = ", ".join(f'{measure.sql} as "{measure.words}"' for measure in SHUFFLE_MEASURES[game])
    query = f"""
        select deal_id, {columns} from deals
        join (select deal_id, avg(natural_bombs) as bombs_a_hand from hands group by deal_id) using (deal_id)
        where deal_no > 0"""
    matches = deals // DEALS_IN_A_MATCH[game]
    with tempfile.TemporaryDirectory(prefix="paipu-") as out:
        found = analytics.sweep(
            game, SHUFFLES, matches=matches, query=query, plays=False, out=out, workers=workers
        )
    perfect = found["results"].query("riffles.isna() and deal_packet == 1")
    rows = pd.concat([perfect, found["differences"].dropna(subset="riffles")]).assign(game=game)
    return rows[["game", "measure", *SHUFFLES, *COLUMNS[3:], "clear"]]


def _figures(row: Any) -> list[float]:
    return [row[column] for column in COLUMNS[3:]]


def trend(rows: list[Any]) -> str:
    """Whether a figure moves less from the second bot to the third than from the first to the second."""
    first, second, third = (row["estimate"] for row in rows)
    reach = [(row["high"] - row["low"]) / 2 for row in rows]
    early, late = second - first, third - second
    if not math.isfinite(sum(reach)):
        return "too few"
    # Where the two steps go the same way, the middle figure counts twice in their difference.
    doubt = math.hypot(reach[0], 2 * reach[1] * (early * late > 0), reach[2])
    if abs(early) - abs(late) > doubt:
        return "settling"
    if abs(late) > math.hypot(*reach[1:]):
        return "still moving"
    return "steady" if abs(early) <= math.hypot(*reach[:2]) else "unclear"


def holds(rows: list[Any], claim: tuple[float, float] | None) -> str:
    """For each bot, whether its interval lies within the claim, outside it, or neither."""
    if claim is None:
        return ""
    least, most = claim
    words = []
    for row in rows:
        if least <= row["low"] and row["high"] <= most:
            words.append("yes")
        elif row["high"] < least or row["low"] > most:
            words.append("no")
        else:
            words.append("?")
    return " / ".join(words)


def _cell(row: Any, unit: Unit) -> str:
    if not figures.interval(row, unit):
        return "too few"
    return f"{figures.amount(row['estimate'], row, unit, is_bare=True)} ({figures.interval(row, unit)})"


def _markdown(headings: list[str], rows: list[list[str]]) -> str:
    lines = (f"| {' | '.join(row)} |" for row in (headings, *rows))
    return "\n".join([next(lines), "|---" * len(headings) + "|", *lines])


def tables(found: pd.DataFrame) -> dict[str, str]:
    """The page's tables, by the names that mark their places."""
    rows = {(row["part"], row["finding"], row["bot"]): row for row in found.to_dict("records")}
    bots = [f"`{bot}`" for bot in BOTS]
    made = {}
    for part, findings in FINDINGS.items():
        lines = []
        for finding in findings:
            each = [rows[part, finding.words, bot] for bot in BOTS]
            cells = [_cell(row, UNITS.get(finding.unit, SHARE)) for row in each]
            lines.append([finding.words, finding.unit, *cells, holds(each, finding.claim), trend(each)])
        made[part] = _markdown(["finding", "unit", *bots, "holds", "trend"], lines)
    for part in ("guandan lore", "paoyao lore"):
        lines = []
        for name in found.loc[found["part"] == part, "finding"].unique():
            each = [rows[part, name, bot] for bot in BOTS]
            verdicts = " / ".join(lore.verdict(row["low"], row["high"], row["n"]) for row in each)
            lines.append([name, *(_cell(row, POINTS) for row in each), verdicts, trend(each)])
        made[part] = _markdown(["advice", *bots, "verdict", "trend"], lines)
    columns = {"won": SHARE, "cards": SHARE, "skill": SHARE, "ordinary": WHOLE, "duplicate": WHOLE}
    lines = []
    for teams in found.loc[found["part"] == "contest won", "finding"]:
        cells = []
        for key, unit in columns.items():
            row = rows.get((f"contest {key}", teams, "expert"))
            cells.append(_cell(row, unit) if row else "too few")
        lines.append([teams, *cells])
    headings = ["teams", "deals won", "the cards", "skill", "deals needed", "in duplicate play"]
    return made | {"contests": _markdown(headings, lines)}


def riffles_enough(differences: pd.DataFrame) -> str:
    """The fewest riffles tried from which on no difference is clear."""
    too_few = differences.loc[differences["clear"].astype(bool), "riffles"]
    enough = differences.loc[differences["riffles"] > max(too_few, default=-1), "riffles"]
    return f"{enough.min():.0f}" if len(enough) else "more"


def _shuffle_measures(shuffles: pd.DataFrame) -> Iterator[tuple[str, ShuffleMeasure, pd.DataFrame]]:
    """Each measure's name with its game, the measure, and its rows."""
    for game, measures in SHUFFLE_MEASURES.items():
        for measure in measures:
            rows = shuffles[(shuffles["game"] == game) & (shuffles["measure"] == measure.words)]
            yield f"{labels.GAMES[game]}: {measure.words}", measure, rows


def shuffle_table(shuffles: pd.DataFrame) -> str:
    """For each measure and way of drawing, what 1, 2 and 3 riffles change, and how many are enough."""
    lines = []
    for name, measure, rows in _shuffle_measures(shuffles):
        [perfect] = rows[rows["riffles"].isna()].to_dict("records")
        first_cells = [name, _cell(perfect, SHARE if measure.is_share else NUMBER)]
        for packet, drawn in PACKETS.items():
            differences = rows[rows["deal_packet"] == packet].dropna(subset="riffles")
            few = differences[differences["riffles"].between(1, 3)].to_dict("records")
            cells = [_cell(row, POINTS if measure.is_share else SIGNED) for row in few]
            lines.append([*first_cells, drawn, *cells, riffles_enough(differences)])
            first_cells = ["", ""]
    return _markdown(["measure", "perfect shuffle", "drawn", "1 riffle", "2", "3", "enough"], lines)


def page(text: str, found: pd.DataFrame, shuffles: pd.DataFrame) -> str:
    """Replace the marked tables in the page's `text` with those of the figures `found` and `shuffles`."""
    with speaking("en"):
        made = tables(found) | {"shuffles": shuffle_table(shuffles)}
    return re.sub(
        r"(<!-- ([a-z ]+) -->\n).*?(<!-- end -->)",
        lambda m: f"{m[1]}\n{made[m[2]]}\n\n{m[3]}",
        text,
        flags=re.S,
    )


def draw(found: pd.DataFrame, out: Path) -> None:
    """Draw what tribute gives the previous winners, under each bot."""
    effects = {
        finding.words: labels.label("effect", finding.keys["effect"])
        for finding in FINDINGS["tribute"][:4]
        if finding.keys["measure"] == "won"
    }
    rows = found[found["finding"].isin(effects)]
    rows = rows.assign(
        effect=rows["finding"].map(effects), **{c: 100 * rows[c] for c in ("estimate", "low", "high")}
    )
    title, label = "What tribute gives the previous winners", "win rate (percentage points)"
    analytics.plot(rows, "effect", series="bot", title=title, label=label).savefig(out)


def draw_shuffles(shuffles: pd.DataFrame, out: Path) -> None:
    """Draw how far each number of riffles leaves bombs, tribute and snow from a perfect shuffle's."""
    panels = []
    for name, measure, rows in _shuffle_measures(shuffles.dropna(subset="riffles")):
        if name in ("Guandan: natural bombs a hand", "Guandan: tribute resisted", "Paoyao: snow offered"):
            factor, unit = (100, " (percentage points)") if measure.is_share else (1, "")
            scaled = {column: factor * rows[column] for column in ("estimate", "low", "high")}
            panels.append(rows.assign(measure=name + unit, drawn=rows["deal_packet"].map(PACKETS), **scaled))
    title = "How many riffles are enough?"
    chart = analytics.plot(
        pd.concat(panels),
        "riffles",
        series="drawn",
        title=title,
        label="change from a perfect shuffle",
        curve=True,
    )
    chart.savefig(out)


def main(arguments: list[str] | None = None, folder: Path = REFERENCE) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bots", nargs="*", choices=BOTS, help="measure again only these")
    parser.add_argument("--shuffles", action="store_true", help="measure again only the shuffles")
    parser.add_argument("--deals", type=int, default=DEALS, help="for each game, and each bot or shuffle")
    parser.add_argument("--workers", type=int)
    options = parser.parse_args(arguments)
    if options.bots is None and not options.shuffles:
        options.bots = BOTS
        options.shuffles = True
    store = folder / "findings.csv"
    found = pd.read_csv(store) if store.exists() else pd.DataFrame(columns=COLUMNS)
    with speaking("en"):
        if options.shuffles:
            shuffles = pd.concat(
                measure_shuffles(game, options.deals, options.workers) for game in labels.GAMES
            )
            shuffles.to_csv(folder / "shuffles.csv", index=False, float_format="%.6g", lineterminator="\n")
        for bot in options.bots or ():
            rows = [
                row for game in labels.GAMES for row in measure(bot, game, options.deals, options.workers)
            ]
            kept = found[found["bot"] != bot].to_numpy().tolist()
            found = pd.DataFrame(sorted([*kept, *rows], key=lambda row: BOTS.index(row[0])), columns=COLUMNS)
            found.to_csv(store, index=False, float_format="%.6g", lineterminator="\n")
        found = pd.read_csv(store)
        shuffles = pd.read_csv(folder / "shuffles.csv")
        text = (folder / "findings.md").read_text(encoding="utf-8")
        (folder / "findings.md").write_text(page(text, found, shuffles), encoding="utf-8")
        draw(found, folder / "tribute.png")
        draw_shuffles(shuffles, folder / "shuffles.png")


if __name__ == "__main__":
    main()
