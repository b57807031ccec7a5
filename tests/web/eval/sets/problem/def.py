"""In the layout of Tensara: the sums of a matrix's rows, times a factor."""

import torch
from problem import Problem


class RowSums(Problem):
    parameters = (
        {"name": "matrix", "type": "float", "pointer": True, "const": True},
        {"name": "factor", "type": "float", "pointer": False, "const": False},
        {"name": "sums", "type": "float", "pointer": True, "const": False},
        {"name": "shape", "type": "size_t", "pointer": True, "const": True},
        {"name": "ndim", "type": "size_t", "pointer": False, "const": False},
    )

    def __init__(self):
        super().__init__(name="row-sums")

    def reference_solution(self, matrix, factor):
        return matrix.sum(1) * factor

    def case(self, *shape):
        seed, dtype = Problem.get_seed(f"{self.name}_{shape}"), self.param_dtype("matrix")

        def create_inputs():
            generator = torch.Generator(device="cuda").manual_seed(seed)
            return torch.rand(shape, device="cuda", dtype=dtype, generator=generator), 0.5

        return {"name": str(shape), "shape": shape, "create_inputs": create_inputs}

    def generate_sample(self):
        return self.case(2, 2)

    def generate_test_cases(self):
        return [self.case(3, 40), self.case(20, 30)]

    def verify_result(self, expected, actual):
        return torch.allclose(actual, expected, rtol=1e-4, atol=1e-4), {"message": "a sum is off"}

    def get_flops(self, test_case):
        rows, columns = test_case["shape"]
        return rows * columns

    def get_extra_params(self, test_case):
        return [torch.tensor(test_case["shape"], dtype=torch.int64), 2]
