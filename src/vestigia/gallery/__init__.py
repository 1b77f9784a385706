"""A folder of enrolled samples, and the searches over it."""
