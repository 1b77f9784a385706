"""The published method `scri`, and its baseline `sift`."""
