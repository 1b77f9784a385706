"""Sharing extraction and searches among the workers of a Dask scheduler."""
