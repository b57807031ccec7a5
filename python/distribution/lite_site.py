"""Builds a JupyterLite site that has placewire and its tutorials.

Python and the kernel are on the site. Pyodide's other packages, such as NumPy, come from its
distribution when they are imported. This runs in the environment of python/environment.yml.
"""

import argparse
import hashlib
import importlib.metadata
import json
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from wheels import ROOT, write_wheel

_PYODIDE_SERIES = "0.27."
_DISTRIBUTION_URL = "https://cdn.jsdelivr.net/pyodide/v{version}/full/"
_KERNEL_WHEELS = Path(sys.prefix, "share/jupyter/labextensions/@jupyterlite")
_SERVED_WHEELS = ROOT / "build/stage/share/placewire/page/wheels"

# npm's Pyodide comes without packages. These, which the kernel needs, are pure Python, so they
# can be taken from this environment.
_BORROWED = (
    "asttokens",
    "comm",
    "decorator",
    "executing",
    "ipython",
    "matplotlib-inline",
    "prompt-toolkit",
    "pure-eval",
    "pygments",
    "stack-data",
    "traitlets",
    "typing-extensions",
    "wcwidth",
)
# The kernel loads these too, which only the distribution has.
_LOADED_BY_KERNEL = ("micropip", "sqlite3", "ssl")
# With these modules the kernel starts without them. Python prefers a package to a module of the
# same name, so the real ones win where they have been loaded.
_STAND_INS = {
    "micropip.py": b"""\
import sys
sys.modules["micropip.package_index"] = sys.modules[__name__]
ProjectInfo = query_package = fetch_string_and_headers = None
async def install(*args, **options):
    raise RuntimeError(
        "%pip needs micropip from Pyodide's distribution, which this kernel could not load: the "
        "site is self-contained, or the distribution's host did not deliver it"
    )
""",
    "sqlite3.py": b"""\
class DatabaseError(Exception): pass
OperationalError = IntegrityError = Connection = DatabaseError
def connect(*args, **options):
    raise DatabaseError("this kernel could not load sqlite3 from Pyodide's distribution")
""",
}


class Distribution:
    """A copy of Pyodide. Its lock file says where each package is, and what its hash must be."""

    def __init__(self, source: Path, directory: Path, packages_url: str | None) -> None:
        """Packages that the source lacks are at the URL, or without one are left out."""
        self.directory = Path(shutil.copytree(source, directory))
        self._lock_file = directory / "pyodide-lock.json"
        self._lock = json.loads(self._lock_file.read_text())
        self.packages: dict[str, Any] = {}
        self.carried: set[str] = set()
        for name, package in self._lock["packages"].items():
            if (directory / package["file_name"]).exists():
                self.packages[name] = package
                self.carried.add(name)
            elif packages_url:
                address = f"{packages_url.rstrip('/')}/{package['file_name']}"
                self.packages[name] = {**package, "file_name": address}

    def add(self, wheel: Path) -> str:
        raw_name, version = wheel.name.split("-")[:2]
        name = raw_name.lower().replace("_", "-")
        if wheel.parent != self.directory:
            shutil.copy(wheel, self.directory)
        self.packages[name] = {
            "name": name,
            "version": version,
            "file_name": wheel.name,
            "sha256": hashlib.sha256(wheel.read_bytes()).hexdigest(),
            "install_dir": "site",
            "package_type": "package",
            "imports": [],
            "depends": [],
        }
        return name

    def save(self) -> None:
        self._lock_file.write_text(json.dumps({**self._lock, "packages": self.packages}))


def _borrow(name: str, directory: Path) -> Path:
    installed = importlib.metadata.distribution(name)
    files = {
        str(file): Path(file.locate())
        for file in installed.files or []
        if file.suffix not in (".pyc", ".so") and not file.parts[0].endswith((".dist-info", ".."))
    }
    return write_wheel(directory, name.replace("-", "_"), installed.version, files)


def _add_packages(pyodide: Distribution, extra_wheels: list[Path]) -> list[str]:
    """Gives the names of those to load at the start. The kernel then installs none itself."""
    for name in set(_BORROWED) - pyodide.carried:
        pyodide.add(_borrow(name, pyodide.directory))
    for name in set(_LOADED_BY_KERNEL) - pyodide.packages.keys():
        pyodide.add(write_wheel(pyodide.directory, name, "0", {}))
    wheels = [
        write_wheel(pyodide.directory, "kernel_stand_ins", "0", _STAND_INS),
        *(
            next(_KERNEL_WHEELS.glob(f"*/static/pypi/{name}-*.whl"))
            for name in ("piplite", "ipykernel", "pyodide_kernel")
        ),
        next(_SERVED_WHEELS.glob("*-any.whl")),
        *extra_wheels,
    ]
    # The kernel looks for itself under this spelling.
    return [*_BORROWED, *_LOADED_BY_KERNEL, *map(pyodide.add, wheels), "pyodide_kernel"]


def build_site(
    output: Path, pyodide_source: Path, packages_url: str | None, extra_wheels: list[Path]
) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        pyodide = Distribution(pyodide_source, Path(scratch, "static/pyodide"), packages_url)
        packages = _add_packages(pyodide, extra_wheels)
        pyodide.save()
        kernel = {
            "disablePyPIFallback": packages_url is None,
            "loadPyodideOptions": {"packages": packages},
        }
        settings = {"litePluginSettings": {"@jupyterlite/pyodide-kernel-extension:kernel": kernel}}
        config = {"jupyter-lite-schema-version": 0, "jupyter-config-data": settings}
        Path(scratch, "jupyter-lite.json").write_text(json.dumps(config))
        shutil.copytree(ROOT / "examples/notebooks", Path(scratch, "files"))

        command = [sys.executable, "-m", "jupyterlite_core", "build", "--no-sourcemaps"]
        built = subprocess.run(
            [*command, "--output-dir", "built"], cwd=scratch, capture_output=True, text=True
        )
        if built.returncode != 0:
            sys.exit(built.stdout + built.stderr)
        shutil.rmtree(output, ignore_errors=True)
        shutil.move(Path(scratch, "built"), output)


def _pyodide_version(directory: Path) -> str:
    """Later ones leave it out of their lock file."""
    info = json.loads((directory / "pyodide-lock.json").read_text())["info"]
    return str(info.get("version", "a later one"))


def main() -> None:
    parser = argparse.ArgumentParser("./dev site", description=__doc__.split("\n")[0])
    parser.add_argument("directory", type=Path, help="new, empty, or an earlier site to replace")
    parser.add_argument(
        "--wheel", type=Path, action="append", default=[], help="install it too; may be repeated"
    )
    parser.add_argument(
        "--pyodide",
        type=Path,
        default=ROOT / "node_modules/pyodide-jupyterlite",
        metavar="DIRECTORY",
        help=f"an unpacked full Pyodide {_PYODIDE_SERIES}x, whose packages the site then carries",
    )
    hosts = parser.add_mutually_exclusive_group()
    hosts.add_argument(
        "--packages",
        metavar="URL",
        help="a mirror of Pyodide's distribution, for the packages that the site does not carry",
    )
    hosts.add_argument(
        "--self-contained", action="store_true", help="load nothing from other hosts, nor from PyPI"
    )
    options = parser.parse_args()
    output: Path = options.directory.resolve()

    is_replaceable = output.is_dir() and (
        any(output.glob("static/pyodide/placewire-*.whl")) or not any(output.iterdir())
    )
    if output.exists() and not is_replaceable:
        parser.error(f"{output} exists, and is neither empty nor an earlier site")
    for wheel in options.wheel:
        if wheel.suffix != ".whl" or wheel.name.count("-") < 4 or not zipfile.is_zipfile(wheel):
            parser.error(f"{wheel} is not a wheel")
    if not (options.pyodide / "pyodide-lock.json").exists():
        parser.error(f"{options.pyodide} has no pyodide-lock.json, so it is not a Pyodide")
    if not (version := _pyodide_version(options.pyodide)).startswith(_PYODIDE_SERIES):
        parser.error(f"this JupyterLite needs Pyodide {_PYODIDE_SERIES}x, not {version}")
    packages_url = options.packages or _DISTRIBUTION_URL.format(version=version)
    if urlsplit(packages_url).scheme not in ("http", "https"):
        parser.error(f"--packages takes an http or https URL, not {packages_url}")

    build_site(
        output, options.pyodide, None if options.self_contained else packages_url, options.wheel
    )
    print(f"Serve it with: placewire serve --site {output}")


if __name__ == "__main__":
    main()
