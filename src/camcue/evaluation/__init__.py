"""Measures of how right the labels are."""
