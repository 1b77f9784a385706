"""Cases, recorded searches and conclusions. They are kept in a gallery, but never exported."""
