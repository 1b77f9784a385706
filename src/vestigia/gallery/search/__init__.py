"""Searching, filtering and listing one state of a gallery."""
