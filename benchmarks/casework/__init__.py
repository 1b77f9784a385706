"""Cases and the comparison bench, at large sizes."""
