"""One training loop, and the recipes of the shipped checkpoints."""
