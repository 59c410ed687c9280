"""Camera motion per second, measured from geometry."""
