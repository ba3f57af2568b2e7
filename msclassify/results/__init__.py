"""What the commands find: typed, saved and loaded."""
