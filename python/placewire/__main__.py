"""The `placewire` command, for a wheel that holds the server."""

import os
import signal
import sys

from ._commands.serve import BUNDLED_COMMAND


def main() -> None:
    if not BUNDLED_COMMAND.exists():
        sys.exit("placewire: this wheel holds only the client")
    # Python ignores this signal, and the command would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.environ.setdefault("PLACEWIRE_PYTHON", sys.executable)
    os.execv(BUNDLED_COMMAND, ["placewire", *sys.argv[1:]])


if __name__ == "__main__":
    main()
