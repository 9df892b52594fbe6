"""The replay as one HTML page."""

from dataclasses import asdict

from jinja2 import Environment, PackageLoader

from analytics.viewer.scene import Scene

_TEMPLATES = Environment(loader=PackageLoader("analytics.viewer", "replay"), autoescape=True)


def render(scene: Scene) -> str:
    return _TEMPLATES.get_template("replay.html").render(scene=scene, data=asdict(scene))
