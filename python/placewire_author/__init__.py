"""Runs a problem's own Python for `placewire eval`, which asks through web/eval/author.ts.

It needs NumPy, and not placewire. It is given tensors and seeds, and never a submission's text.
"""
