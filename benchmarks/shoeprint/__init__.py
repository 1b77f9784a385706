"""Shoe marks."""
