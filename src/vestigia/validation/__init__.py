"""The evidence on which a laboratory accepts a version, from its own labelled probes."""
