"""The recommended model, the textbook ones, and a quick way to sample them."""
