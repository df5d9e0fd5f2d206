"""The families as PyMC distributions, and the functions that take one."""
