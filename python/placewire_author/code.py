"""What every kind of problem offers."""

import random
import sys
from typing import Any, Protocol

import numpy as np

from .arrays import Array

Arguments = dict[str, Any]
"""A solution's arrays and numbers, by name and in order."""


class Code(Protocol):
    """A case is named as in the results, such as "tests[2]"."""

    def describe(self, limits: dict[str, int]) -> dict[str, Any]:
        """The `Description` of web/eval/author.ts."""

    def generate(self, case: str, seed: int, arguments: Arguments) -> None:
        """Fills or replaces the inputs."""

    def answer(self, case: str, arguments: Arguments) -> None:
        """Fills or replaces the outputs."""

    def check(
        self, case: str, arguments: Arguments, inputs: dict[str, Array], expected: dict[str, Array]
    ) -> str | None:
        """None if the outputs are right. Else the reason, which may be empty."""


def seed_everything(seed: int) -> None:
    """So that code which draws from the global generators can be repeated too."""
    random.seed(seed)
    np.random.seed(seed)
    if "torch" in sys.modules:
        sys.modules["torch"].manual_seed(seed)
