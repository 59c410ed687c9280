"""The distilled backbone: a small network over the frozen vision tower of a VideoLLM."""
