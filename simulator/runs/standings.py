"""What is at stake in each deal of a run, for the bots that Python asks."""

from typing import Any

from simulator.dataset.arrow import from_buffers
from simulator.kernels.records import Setup
from simulator.referee.standing import INDEPENDENT, Standing
from simulator.referee.written import Row
from simulator.runs.job import Job


class Standings:
    """Follows a run's matches from deal to deal. It gives what `run.state` will find for the same deals."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._begin_match()

    def before(self, setup: Setup) -> Standing | None:
        """How the match stands as the deal of this setup begins. None where only the views can tell."""
        kind = self._job.recipe.kind
        if kind == "replayed":
            return self._job.standings.get(int(setup["deal_id"]))
        if kind != "matches":
            return INDEPENDENT
        if setup["deal_no"] == 0:
            self._begin_match()
        return Standing("match", self._referee.next_deal(), int(setup["deal_no"]), tuple(self._earlier))

    def note_result(self, deals: Any) -> None:
        """Take the deal that has just ended, which is the last row in the buffers of `deals`."""
        if self._job.recipe.kind == "matches":
            rows = from_buffers(self._job.game.tables["deals"], deals, self._job.players)
            [deal] = rows.slice(rows.num_rows - 1).to_pylist()
            self._referee.add(deal)
            self._earlier.append(deal)

    def _begin_match(self) -> None:
        self._referee = self._job.game.match_referee(self._job.rules, from_start=True)
        self._earlier: list[Row] = []
