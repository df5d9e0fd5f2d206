"""Figures of a posterior. Each returns an ArviZ ``PlotCollection``, drawn with Matplotlib."""
