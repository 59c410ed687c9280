"""The temporal classifier, its losses and its constrained decoding."""
