"""Error rates and thresholds."""
