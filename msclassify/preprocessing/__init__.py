"""Spectra to features: `instrument` treats each spectrum alone, `cohort` learns from many."""
