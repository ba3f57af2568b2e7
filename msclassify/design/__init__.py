"""Who is in a study: classes, subjects, batches, run order and confounders."""
