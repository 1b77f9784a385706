"""Hand veins."""
