"""A folder for each job, with its steps, its result and its page."""
