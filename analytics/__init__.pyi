# No module at the top may have the name of a public function: importing it would hide the function.
from .coach.advice import advise as advise
from .coach.hand_worth import hand as hand
from .coach.reviews import review as review
from .contests.arena import arena as arena
from .contests.tuner import tune as tune
from .dataset import Dataset as Dataset
from .dataset import open as open
from .exact.tables import odds as odds
from .presentation.drawing import plot as plot
from .presentation.result import Result as Result
from .presentation.result import Study as Study
from .pricing.annotation import annotate as annotate
from .records.exporter import export as export
from .records.verifier import verify as verify
from .reports.page import report as report
from .show_deal import show as show
from .source import PartialDatasetWarning as PartialDatasetWarning
from .stats.questions import compare as compare
from .stats.questions import estimate as estimate
from .studies.api import study as study
from .studies.replays import replay as replay
from .studies.side_by_side import side_by_side as side_by_side
from .sweeps.api import sweep as sweep
from .tools.benchmark import bench as bench
from .tools.demo import demo as demo
from .tools.notebooks import copy_notebooks as copy_notebooks
from .training.decisions import Decisions as Decisions
from .training.decisions import decisions as decisions
from .training.trainer import train as train
from .what_ifs.what_if import what_if as what_if

__version__: str
