"""``predict``: a frozen model on new samples."""
