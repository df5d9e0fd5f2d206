"""The mathematics of each family: its weights V, its range of parameters and its sampler."""
