"""Figures of a posterior. Each returns an ArviZ ``PlotCollection``, drawn with Matplotlib."""

from importlib.util import find_spec


def require_matplotlib() -> None:
    if find_spec("matplotlib") is None:
        raise ImportError("Figures need Matplotlib, which the extra 'plot' installs.")
