"""Compiled kernels on bare arrays."""
