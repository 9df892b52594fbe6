"""The command that checks a situation by real play-outs, written so that a shell takes it as it stands."""

import os
import re
import shlex
import subprocess

from analytics.pricing.situations import Situation, all_of

_PLAIN_WORD = re.compile(r"[\w./:=-]+")
_SPECIAL_IN_DOUBLE_QUOTES = set('"$`\\!')


def check_command(folder: str, situation: Situation, is_player: str, model: str) -> str:
    """The what-if that plays the model's move against the one made, at a player's decisions of a situation.

    `is_player` is the SQL that picks the player. A what-if cannot force a choice of snow, so that gets its study.
    """
    if situation.slip.is_return:
        at, models_move = is_player, "return"
    elif situation.slip.when:
        turns = (
            f"select deal_id, turn from prices join plays using (deal_id, turn) where {situation.move_sql}"
        )
        at, models_move = all_of(is_player, situation.position_sql, f"(deal_id, turn) in ({turns})"), "any"
    else:
        return command_line("study", "snow", folder)
    return command_line("what-if", folder, "--at", at, models_move, "played", "--bots", model)


def command_line(*arguments: str) -> str:
    """A line that runs paipu with these arguments."""
    return " ".join(["paipu", *map(_quoted, arguments)])


def _quoted(argument: str) -> str:
    """An argument in double quotes where it can be, since every shell reads those."""
    if _PLAIN_WORD.fullmatch(argument):
        return argument
    if not _SPECIAL_IN_DOUBLE_QUOTES & set(argument):
        return f'"{argument}"'
    return subprocess.list2cmdline([argument]) if os.name == "nt" else shlex.quote(argument)
