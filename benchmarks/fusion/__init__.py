"""Fused views."""
