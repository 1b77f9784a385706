"""What the tests and the benchmarks share: a toy kind, made-up files, and ways to drive things."""
