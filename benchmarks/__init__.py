"""Measurements of accuracy, speed and reliability. `python -m benchmarks --list` names them."""
