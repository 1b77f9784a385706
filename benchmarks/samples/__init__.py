"""Reading images and rulers."""
