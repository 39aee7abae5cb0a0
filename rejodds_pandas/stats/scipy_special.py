"""``scipy.special``, imported on first use: it takes a third as long to import as pandas."""

from typing import Any


def __getattr__(name: str) -> Any:
    if name.startswith("_"):
        raise AttributeError(name)
    from scipy import special

    globals()[name] = getattr(special, name)
    return globals()[name]
