"""Runs a notebook in a real kernel, and prints it with its outputs.

Usage: run_notebook.py NOTEBOOK [ANSWER], where ANSWER is typed at each prompt. Plots are left out
unless matplotlib is installed.
"""

import importlib.util
import json
import sys
import threading
from pathlib import Path

from jupyter_client.manager import start_new_kernel

INTERRUPT_SECONDS = 0.5
TIMEOUT_SECONDS = 120


def run_cell(manager, client, cell, answer):
    prompts, updates = [], []
    cell["metadata"] = {"prompts": prompts, "updates": updates}

    def take_prompt(message):
        prompts.append(message["content"])
        client.input(answer)

    def take_output(message):
        kind, content = message["msg_type"], message["content"]
        if kind == "update_display_data":
            updates.append(content["data"])
        elif kind in ("stream", "display_data", "execute_result", "error"):
            cell["outputs"].append({"output_type": kind, **content})
        if kind == "stream" and "interrupt me" in content["text"]:
            threading.Timer(INTERRUPT_SECONDS, manager.interrupt_kernel).start()

    client.execute_interactive(
        "".join(cell["source"]),
        allow_stdin=answer is not None,
        stop_on_error=False,
        timeout=TIMEOUT_SECONDS,
        output_hook=take_output,
        stdin_hook=take_prompt,
    )


def can_run(cell):
    is_plot = "plot" in cell["metadata"].get("tags", ())
    return cell["cell_type"] == "code" and (not is_plot or importlib.util.find_spec("matplotlib"))


def main(path, answer=None):
    notebook = json.loads(Path(path).read_text())
    manager, client = start_new_kernel(stdout=sys.stderr)
    try:
        for cell in notebook["cells"]:
            if can_run(cell):
                run_cell(manager, client, cell, answer)
    finally:
        client.stop_channels()
        # As Restart Kernel does.
        manager.shutdown_kernel()
    json.dump(notebook, sys.stdout)


main(*sys.argv[1:])
