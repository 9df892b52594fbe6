"""A deal trick by trick, for a terminal."""

from collections.abc import Iterator

from rich.cells import cell_len

from analytics.viewer import words
from analytics.viewer.scene import Comment, Moment, Scene
from simulator.files.safe_text import printable
from simulator.language import say

_SEAT_WIDTH = 5
_ACTION_WIDTH = 22
_COMMENT_INDENT = " " * 14


def render(scene: Scene) -> str:
    """The heading, the hands, a line for each moment, and the result. Only marked comments are shown."""
    heading = [
        part for part in (scene.title, words.in_turn(scene.setting), scene.summary, scene.assumptions) if part
    ]
    lines = [*heading, "", *_hand_lines(scene), *_play_lines(scene), "", *scene.remarks, scene.result]
    return "\n".join(map(printable, lines))


def _hand_lines(scene: Scene) -> Iterator[str]:
    for seat, player in enumerate(scene.players):
        yield f"{_padded(words.seat_name(seat), _SEAT_WIDTH)}  {player or ''}".rstrip()
        if scene.hands and scene.hands[seat]:
            yield f"{'':{_SEAT_WIDTH}}  {words.faces(scene.hands[seat])}"


def _play_lines(scene: Scene) -> Iterator[str]:
    trick = None
    for index, moment in enumerate(scene.moments):
        if moment.trick not in (None, trick):
            trick = moment.trick
            yield ""
            yield say("Trick {number}", number=trick)
        elif index == 0:
            yield ""
        yield _moment_line(moment, scene.wild)
        for comment in moment.comments:
            if comment.is_marked:
                yield from (_COMMENT_INDENT + line for line in _comment_lines(comment))


def _moment_line(moment: Moment, wild: str | None) -> str:
    """The turn, the seat, the action and the cards in columns, and then any notes in brackets."""
    cards = words.faces(moment.cards)
    if wild and moment.stands_for:
        cards = cards.replace(words.face(wild), words.face(wild) + "(={})").format(*moment.stands_for)
    turn = "" if moment.turn is None else moment.turn
    # A joker is its own reading, which would stand twice.
    action = words.kind_name("single") if cards == moment.action else moment.action
    line = f"{turn:>5}  {_padded(moment.who, _SEAT_WIDTH)}  {_padded(action, _ACTION_WIDTH)} {cards}"

    notes = list(moment.notes)
    if moment.points and moment.scores:
        notes.append(words.team_points(moment.points))
    if not notes:
        return line.rstrip()
    gap = "  " if cards else ""
    return f"{line}{gap}[{'; '.join(notes)}]"


def _comment_lines(comment: Comment) -> Iterator[str]:
    yield f"→ {comment.verdict}"
    for line in comment.lines:
        if line.was_played and line.reasons:
            yield "  " + say("The move played: {reasons}.", reasons=line.reasons)


def _padded(text: str, width: int) -> str:
    """Fill up to a width on the screen, where a Chinese character takes two cells."""
    return text + " " * (width - cell_len(text))
