"""The default backbone: point tracks, read by a network and solved by bundle adjustment."""
