"""What each kind of result shows, whatever the format."""
