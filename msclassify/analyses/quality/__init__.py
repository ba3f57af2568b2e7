"""What the jobs show of a study's measurements. None of it needs classes."""
