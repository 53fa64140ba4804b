"""A tree to a checked tree."""
