"""Decoding, shots and segments."""
