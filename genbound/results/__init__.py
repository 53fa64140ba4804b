"""The records that an analysis gives, and their JSON."""
