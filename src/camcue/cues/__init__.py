"""Backbones: each turns a segment's frames into camera tokens."""

BACKBONES = ("tracks", "vggt")
