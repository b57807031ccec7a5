"""Writes the script to a file, and prints the functions that it calls."""

import sys

import blas
import fft
import mixed
import products
import sparse
from script import Script

with open(sys.argv[1], "wb") as file:
    script = Script(file)
    for library in (blas, mixed, products, fft, sparse):
        library.write_cases(script)
print(*sorted(script.functions))
