"""The report page, and its figures as matplotlib functions on plain data."""
