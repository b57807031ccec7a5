"""Loads the author's files."""

import ast
import builtins
import hashlib
import sys
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import Any


class ProblemError(Exception):
    """A flaw of the problem, in words that need no traceback."""


class _OntoCpu(ast.NodeTransformer):
    """Makes code that asks PyTorch for a GPU ask for the CPU."""

    def visit_Constant(self, node: ast.Constant) -> ast.AST:
        if node.value in ("cuda", "cuda:0"):
            node.value = "cpu"
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        if isinstance(node.func, ast.Attribute) and node.func.attr == "cuda":
            node.func.attr = "cpu"
        return self.generic_visit(node)

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        if node.attr == "is_cuda":
            node.attr = "is_cpu"
        return self.generic_visit(node)


class Sources:
    """One file of the author's, and those beside it that it imports.

    Their folder stays off sys.path. It may hold submissions, and a library that tries an optional
    import would run one that is called triton.py.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self.digests: dict[str, str] = {}

    def parse(self) -> ast.Module:
        return ast.parse(self.path.read_bytes(), str(self.path))

    def load(self, *, onto_cpu: bool = False) -> ModuleType:
        return self._run(self.path, "__problem__", onto_cpu)

    def _run(self, path: Path, name: str, onto_cpu: bool) -> ModuleType:
        text = path.read_bytes()
        self.digests[str(path)] = hashlib.sha256(text).hexdigest()
        tree = ast.parse(text, str(path))
        if onto_cpu:
            _OntoCpu().visit(tree)
        module = sys.modules[name] = ModuleType(name)
        own_builtins = {**vars(builtins), "__import__": self._import}
        vars(module).update(__file__=str(path), __builtins__=own_builtins)
        exec(compile(tree, str(path), "exec"), vars(module))
        return module

    def _import(self, name: str, *arguments: Any, **keywords: Any) -> ModuleType:
        sibling = self.path.with_name(f"{name}.py")
        if name not in sys.modules and sibling.is_file() and not find_spec(name):
            self._run(sibling, name, onto_cpu=False)
        return builtins.__import__(name, *arguments, **keywords)


def provide_module(name: str, *members: type) -> None:
    """Stands in for a module of a set's own judge, which a problem's folder does not have."""
    while name:
        module = sys.modules[name] = ModuleType(name)
        vars(module).update({member.__name__: member for member in members})
        name = name.rpartition(".")[0]
