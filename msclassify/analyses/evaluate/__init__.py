"""``evaluate``: a frozen model on a later, labelled cohort."""
