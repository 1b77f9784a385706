"""From a picture to a normalised image: scale, contrast, outline, and where the mark lies."""
