"""A deal as a page that needs no other file and no network. The page itself is in the folder `replay`."""

from dataclasses import asdict
from typing import Any

from jinja2 import Environment, PackageLoader

from analytics.viewer import words
from analytics.viewer.scene import Moment, Scene
from simulator.cards import BIG_JOKER, SEATS, SMALL_JOKER
from simulator.cards.names import JOKER, TEAM
from simulator.language import said, say

_TEMPLATES = Environment(loader=PackageLoader("analytics.viewer", "replay"), autoescape=True)


def render(scene: Scene) -> str:
    """The page's HTML, with the scene inside it as JSON for its script."""
    seat_names = [words.seat_name(seat) for seat in range(SEATS)]
    data: dict[str, Any] = asdict(scene) | {"words": _script_words(scene, seat_names)}
    for moment, fields in zip(scene.moments, data["moments"], strict=True):
        fields.update(_labels(moment))
    template = _TEMPLATES.get_template("replay.html")
    return template.render(scene=scene, data=data, seats=seat_names, viewers=_viewers(scene), say=say)


def _viewers(scene: Scene) -> list[int]:
    """The seats through whose eyes the deal can be seen: those that are reviewed, or else those with a hand."""
    if scene.curves:
        return [curve.seat for curve in scene.curves]
    return [seat for seat, hand in enumerate(scene.hands or []) if hand]


def _labels(moment: Moment) -> dict[str, str]:
    """A moment's words on the page: its `entry` in the list of turns, its `caption` on the table, and more."""
    cards = words.faces(moment.cards)
    if moment.turn is None:
        labels = {
            "entry": f"{moment.who} {moment.action} {cards}".rstrip(),
            "caption": f"{moment.who} {moment.action}",
        }
    else:
        labels = {
            "entry": f"{moment.who} {cards or moment.action}",
            "caption": say(
                "Turn {turn}. {seat}: {deed}", turn=moment.turn, seat=moment.who, deed=moment.action
            ),
            "trick_heading": say("Trick {number}", number=moment.trick),
        }
    if moment.points:
        labels["team_points"] = words.team_points(moment.points)
    return labels


def _script_words(scene: Scene, seat_names: list[str]) -> dict[str, Any]:
    """What the script says itself. It puts a number in the place of `#`."""
    team = TEAM[scene.curves[0].team if scene.curves else 0]
    has_points = any(moment.points for moment in scene.moments)
    return {
        "jokers": {card: said(name) for card, name in JOKER.items()},
        "joker_faces": {SMALL_JOKER: say("joker"), BIG_JOKER: say("JOKER")},
        "left": say("{count} left", count="#"),
        "out": say("out of cards"),
        "dealt": say("As dealt"),
        "turn": say("turn {turn}", turn="#"),
        "no_points": words.team_points((0, 0)) if has_points else "",
        "move": say("move"),
        "played": say("played"),
        "chance": [
            say("{team}'s chance of winning, as {seat} saw it: {chance}", team=team, seat=seat, chance="#")
            for seat in seat_names
        ],
    }
