"""The coach imports this name from here."""

from analytics.presentation.passages import Passage as Passage
