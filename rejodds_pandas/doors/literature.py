"""Methods about a whole literature."""

from rejodds_pandas.doors.base import Door


class LiteratureMethods(Door):
    pass
