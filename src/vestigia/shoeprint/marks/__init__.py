"""Scene marks kept as marks: their profiles, a shoe searched against them, and their links."""
