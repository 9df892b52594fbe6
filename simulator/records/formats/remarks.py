"""The remarks on a deal, which become its rows of `tags`."""

import unicodedata

from simulator.files.safe_text import printable

OCCASIONS = ("date", "table", "round", "group", "session", "event", "site")
"""Where and when a deal was played. Each holds for later deals too, until it is given again."""
REMARKS = (*OCCASIONS, "time", "note")
"""Those that a record gives under their own names. Any other is a `tag`."""
OWN = "tag"
"""The name for a column or a tag of the user's own, which `tags` keeps under the user's word."""

UNKNOWN = "unknown"
SEATS_TAG = "seats"
SUITS_TAG = "suits"
LEVEL_TAG = "level"
"""A deal has these with the value `UNKNOWN` if its record does not show them."""
PENALTY = "penalty"
"""Marks a deal that was awarded, and not played out."""
WINNING_TEAM = "winning_team"
"""The team that won, 0 or 1, where that is all that a sheet of hands says of the play."""
PREVIOUS_WINNER = "previous_winner"
"""The side that won the deal before, 0 or 1, where a bare win is taken out of its match."""
PASSED_A_TAG = "passed_a"
"""Marks the deal with which running levels show a match to have been won."""
TITLE = "title"
"""The words that stand on a row of their own above the deal."""

# What a row says of two sides. Where the seats are unknown, these go into `sides` and are no tags.
TEAM_NAMES = ("team_0", "team_1")
RESULT_OF = "result_of"
"""Is `match` or `unknown` where the row is not known to be one deal."""
FINAL_LEVELS = ("level_0", "level_1")
FINAL_SCORES = ("score_0", "score_1")
DRAW = "draw"
REMARKS_OF_SIDES = (*TEAM_NAMES, RESULT_OF, *FINAL_LEVELS, *FINAL_SCORES, DRAW)


def remark_text(typed: str) -> str:
    """A remark's value on one line, without control characters."""
    return printable(" ".join(unicodedata.normalize("NFC", typed).split()))


def remark_name(heading: str) -> str:
    """The name for a column of the user's own. A text record ends the name at an equals sign."""
    return remark_text(heading).replace("=", "_")
