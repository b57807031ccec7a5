"""In the layout of LeetGPU: the sums of a matrix's rows, times a factor."""

import ctypes

import torch
from core.challenge_base import ChallengeBase, OutTensor, RandTensor


class Challenge(ChallengeBase):
    name = "Row Sums"
    atol = 1e-4
    rtol = 1e-4

    def reference_impl(self, matrix, sums, rows, columns, factor):
        assert matrix.is_cuda and matrix.shape == (rows, columns)
        sums.copy_(matrix.sum(1) * factor)

    def get_solve_signature(self):
        floats = ctypes.POINTER(ctypes.c_float)
        return {
            "matrix": (floats, "in"),
            "sums": (floats, "out"),
            "rows": (ctypes.c_int, "in"),
            "columns": (ctypes.c_size_t, "in"),
            "factor": (ctypes.c_float, "in"),
        }

    def case(self, matrix):
        rows, columns = matrix.shape
        sums = OutTensor((rows,))
        return {"matrix": matrix, "sums": sums, "rows": rows, "columns": columns, "factor": 0.5}

    def generate_example_test(self):
        return self.case(torch.tensor([[1.0, 2.0], [3.0, 4.0]], device="cuda"))

    def generate_functional_test(self):
        return [self.case(torch.zeros((1, 1), device=self.device)), self.case(RandTensor((3, 40)))]

    def generate_performance_test(self):
        torch.manual_seed(1)
        return self.case(torch.empty((20, 30), device="cuda").uniform_(-1.0, 1.0))
