"""A gallery of marks: the collection that it names, its profiles, links and standing searches."""
