"""Figures of a whole literature."""

from rejodds_pandas.doors.base import PlotDoor


class LiteraturePlots(PlotDoor):
    pass
