"""What all results share: their types, and their files. Nothing here computes."""
