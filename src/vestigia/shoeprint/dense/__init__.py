"""The default method: feature maps from a small network, correlated at every likely pose."""
