"""``df.rejodds.plot``. Importing this imports matplotlib."""

from rejodds_pandas.doors.evidence_plots import EvidencePlots
from rejodds_pandas.doors.literature_plots import LiteraturePlots
from rejodds_pandas.doors.p0p1_plots import P0P1Plots
from rejodds_pandas.doors.sweep_plots import SweepPlots


class Plots(EvidencePlots, SweepPlots, P0P1Plots, LiteraturePlots):
    """Figures of one table. Each draws on the given Axes, or on a new one, and returns it."""
