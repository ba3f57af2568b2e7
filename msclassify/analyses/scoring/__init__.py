"""What the jobs that score a model share."""
