"""Made-up seasons of players whose strengths are known, as arrays and as score sheets."""

import numpy as np

import simulator

DEALS_A_MATCH = 4
"""Too few to pass A."""
TO_A = 12
SCORES = np.array([-3, -2, -1, 1, 2, 3])
EVEN_CHANCES = np.array([0.53, 0.2, 0.27, 0.27, 0.2, 0.53]) / 2
"""Of each score, between equal teams. As among the bots, a better team wins both more often and by more."""


def strengths_of(rng, players, spread):
    strengths = rng.normal(0, spread, players)
    return strengths - strengths.mean()


def season(rng, strengths, deals, carry=0.0):
    """Each deal's four players and team 0's score. Its mean is the strengths' lead, plus `carry` of the last score."""
    tables, scores = matches_of(rng, strengths, deals // DEALS_A_MATCH, DEALS_A_MATCH, carry)
    return tables.repeat(DEALS_A_MATCH, axis=0), scores.ravel()


def matches_of(rng, strengths, matches, length, carry):
    """The same with a row for each match, of `length` deals."""
    tables = np.array([rng.choice(len(strengths), 4, replace=False) for _ in range(matches)])
    lead = strengths[tables] @ [1, -1, 1, -1]
    scores = np.zeros((matches, length + 1), int)
    for deal in range(length):
        means = lead + carry * scores[:, deal]
        chances = (EVEN_CHANCES * (1 + np.outer(means, SCORES) / (EVEN_CHANCES @ SCORES**2))).clip(0)
        drawn = rng.multinomial(1, chances / chances.sum(axis=1, keepdims=True))
        scores[:, deal + 1] = drawn @ SCORES
    return tables, scores[:, 1:]


def running_levels(scores):
    """How far each team has risen after each deal of a match, until one passes A, which is one above A."""
    risen = [0, 0]
    last_winner = None
    for score in scores:
        winner = int(score < 0)
        passes = risen[winner] == TO_A and winner == last_winner and abs(score) > 1
        risen[winner] = min(risen[winner] + abs(score), TO_A) + passes
        last_winner = winner
        yield tuple(risen)
        if passes:
            return


def final_levels(scores):
    return list(running_levels(scores))[-1]


def written(risen):
    return ",".join([*"23456789TJQKA", "过A"][height] for height in risen)


def sheet_of(tables, scores):
    """A Guandan score sheet, in which player 7 is `player 7`."""
    lines = ["match,south,east,north,west,winner,gain"]
    for deal, (table, score) in enumerate(zip(tables, scores, strict=True)):
        names = ",".join(f"player {number}" for number in table)
        winner = "South-North" if score > 0 else "East-West"
        lines.append(f"{deal // DEALS_A_MATCH + 1},{names},{winner},{abs(score)}")
    return "\n".join(lines)


def sheet_of_results(tables, headings, cells):
    """A sheet with a row for each table: its two pairs, and its `cells`."""
    pairs = (
        f"player {south}/player {north},player {east}/player {west}" for south, east, north, west in tables
    )
    return "\n".join([f"team_a,team_b,{headings}", *map(",".join, zip(pairs, cells, strict=True))])


def imported(folder, text, game="guandan", ending=".csv"):
    """The folder of a dataset with the records in `text`."""
    file = folder.with_name(folder.name + ending)
    file.write_text(text, encoding="utf-8")
    report = simulator.import_records(file, folder, game=game, workers=1)
    assert report.ok, report.faults
    return folder


def by_number(table):
    """A table of `player 0`, `player 1` and so on, in that order."""
    return table.set_index(table["player"].str.split().str[1].astype(int)).sort_index()
