"""Methods for testing two simple hypotheses against each other."""

from rejodds_pandas.doors.base import Door


class P0P1Methods(Door):
    pass
