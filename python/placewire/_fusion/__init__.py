"""Turns chains of array operations into kernels, and launches those without waiting."""
