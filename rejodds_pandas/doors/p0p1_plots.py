"""Figures in the plane of p0 and p1."""

from rejodds_pandas.doors.base import PlotDoor


class P0P1Plots(PlotDoor):
    pass
