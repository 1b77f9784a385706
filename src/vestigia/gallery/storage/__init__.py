"""How a gallery lies on disk. Nothing outside `vestigia.gallery` imports this package."""
