"""The IPython extension: `%%cuda`, and kernels' output at the end of each cell."""

import argparse
import re
import shlex
import sys
from collections import Counter
from contextlib import suppress
from typing import Any, NoReturn

from ._api.compile import Defines
from ._api.connect import _default_session, open_sessions
from ._api.context import Context
from ._api.module import Module
from ._api.session import Session
from ._core.waiting import Operation, can_block, run, run_async
from .errors import InvalidArgumentError, PlacewireError

_CALL_OF_MAGIC = "get_ipython().run_cell_magic('cuda',"
_COMMENT_OR_STRING = re.compile(r'//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"', re.DOTALL)
_FORWARDING_FLAG = re.compile(r"-X\w+|--\w+-options")
_MAIN = re.compile(r"\b(?:int|auto)\s+main\s*\(")


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InvalidArgumentError(f"%%cuda: {message}\n{self.format_usage()}")


def _create_parser() -> _Parser:
    parser = _Parser(
        "%%cuda",
        description="Runs a cell that has a main. Else makes each of its kernels a variable.",
        epilog="It also takes nvcc's flags, and after -- a program's arguments.",
        add_help=False,
    )
    add = parser.add_argument
    add("--name", help="a variable for the module, to reach its globals and template instances")
    add("--device", help="such as gpu:1; the default is the current place")
    add("-D", dest="defines", action="append", default=[], metavar="NAME[=VALUE]", help="a macro")
    add("--kernel", dest="kernels", action="append", default=[], help="a template's instance")
    add("--checked", action="store_true", help="on cpu, find races and accesses out of bounds")
    add("--compiler", choices=("nvrtc", "nvcc"), help="on CUDA")
    return parser


_PARSER = _create_parser()


def _attach_forwarded(words: list[str]) -> list[str]:
    """The word after -Xcompiler and its kin is their value, even if it looks like an option."""
    attached: list[str] = []
    for word in words:
        if attached and _FORWARDING_FLAG.fullmatch(attached[-1]):
            attached[-1] += f"={word}"
        else:
            attached.append(word)
    return attached


def _read_options(line: str) -> argparse.Namespace:
    try:
        words = shlex.split(line)
    except ValueError as error:
        _PARSER.error(str(error))
    end = words.index("--") if "--" in words else len(words)
    # The server knows nvcc's flags, and refuses any other word by name.
    options, flags = _PARSER.parse_known_args(_attach_forwarded(words[:end]))
    options.flags, options.args = flags, words[end + 1 :]
    if options.name is not None and not options.name.isidentifier():
        _PARSER.error(f"--name takes a variable's name, not {options.name!r}")
    return options


def _defines_of(options: argparse.Namespace) -> Defines:
    parts = [text.partition("=") for text in options.defines]
    return {name: value if equals else True for name, equals, value in parts}


def _run_program(
    session: Session, source: str, options: argparse.Namespace, variables: dict[str, Any]
) -> Operation[None]:
    if options.kernels or options.compiler:
        _PARSER.error("--kernel and --compiler are not for a cell that has a main")
    context = session.context(options.device)
    program = yield from context._build(
        source, file_name="cell.cu", defines=_defines_of(options), flags=options.flags
    )
    print(program.log, end="", file=sys.stderr)
    if options.name:
        variables[options.name] = program
    result = yield from session._run(
        program, device=context, args=options.args, checked=options.checked
    )
    if result.status != 0:
        print(f"The program ended with status {result.status}.", file=sys.stderr)


def _define_kernels(
    context: Context, source: str, options: argparse.Namespace, variables: dict[str, Any]
) -> Operation[Module]:
    if options.args:
        _PARSER.error(f"only a cell that has a main takes arguments, such as {options.args[0]!r}")
    module = yield from context._compile(
        source,
        kernels=options.kernels,
        file_name="cell.cl" if context.properties.language == "opencl" else "cell.cu",
        defines=_defines_of(options),
        flags=options.flags,
        checked=options.checked,
        compiler=options.compiler,
    )
    kernels = [(kernel.name.rpartition("::")[2], kernel) for kernel in module._kernels()]
    uses = Counter(name for name, _ in kernels)
    variables.update(
        (name, kernel) for name, kernel in kernels if name.isidentifier() and uses[name] == 1
    )
    if options.name:
        variables[options.name] = module
    return module


def _run_cell(line: str, cell: str, variables: dict[str, Any]) -> Operation[object]:
    options = _read_options(line)
    session = yield from _default_session()
    # The line of the magic counts too, so that diagnostics have the cell's own numbers.
    source = "\n" + cell
    if _MAIN.search(_COMMENT_OR_STRING.sub("", cell)):
        yield from _run_program(session, source, options, variables)
        return None
    return (yield from _define_kernels(session.context(options.device), source, options, variables))


def _keep_blank_lines(lines: list[str]) -> list[str]:
    """IPython drops those above a magic. Below it they keep the source's lines at their numbers."""
    first = next((index for index, line in enumerate(lines) if line.strip()), 0)
    if first and lines[first].split()[0] == "%%cuda":
        return [lines[first], *lines[:first], *lines[first + 1 :]]
    return lines


def _await_magic(lines: list[str]) -> list[str]:
    """Where nothing can block, the magic gives a coroutine, so its cell has to await it."""
    if lines and lines[0].startswith(_CALL_OF_MAGIC) and not can_block():
        return ["await " + lines[0], *lines[1:]]
    return lines


def _end_cell(result: Any) -> None:
    """Sends the cell's work, and waits for kernels that can print, so the text lands here."""
    for session in open_sessions():
        # A session that has failed has said so, or will at its next call.
        with suppress(PlacewireError):
            session.flush()
        printing = session._link.printing
        if isinstance(getattr(result, "error_in_exec", None), KeyboardInterrupt):
            printing.clear()
        while printing and can_block() and session._link.recording is None:
            try:
                Context._of(session._link, printing.pop()).synchronize()
            except PlacewireError as error:
                print(f"{type(error).__name__}: {error}", file=sys.stderr)


def load(shell: Any) -> None:
    def cuda(line: str, cell: str) -> object:
        operation = _run_cell(line, cell, shell.user_ns)
        return run(operation) if can_block() else run_async(operation)

    cuda.__doc__ = _PARSER.format_help()
    shell.register_magic_function(cuda, "cell", "cuda")
    shell.input_transformers_cleanup.insert(0, _keep_blank_lines)
    shell.input_transformers_post.append(_await_magic)
    shell.events.register("post_run_cell", _end_cell)


def unload(shell: Any) -> None:
    del shell.magics_manager.magics["cell"]["cuda"]
    shell.input_transformers_cleanup.remove(_keep_blank_lines)
    shell.input_transformers_post.remove(_await_magic)
    shell.events.unregister("post_run_cell", _end_cell)
