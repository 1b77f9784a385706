"""Changing what a gallery holds, and handing it over."""
