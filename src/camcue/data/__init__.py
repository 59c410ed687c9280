"""Simulated and rendered footage with exact camera paths."""
