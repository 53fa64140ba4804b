"""A checked tree to a Problem."""
