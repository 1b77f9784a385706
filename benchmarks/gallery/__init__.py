"""The gallery itself: crashes, growth, edits and several machines."""
