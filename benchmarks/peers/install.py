"""The peers, installed on first use in an environment of their own."""

import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

from benchmarks.measure import ROOT, Command

HOME = (ROOT / "benchmarks/.peers").resolve()
PYTHON = HOME / "venv/bin/python"
_PIP: Command = [PYTHON, "-m", "pip", "install", "--compile", "-c", ROOT / "constraints.txt"]
_PACKAGES = ["nbconvert", "ipykernel", "pyyaml", "pypdf"]


def install_python() -> None:
    """With the studies' libraries and WeasyPrint, at the versions that labpress runs on."""
    libraries = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    packages = [*libraries, *_PACKAGES]
    stamp = HOME / "installed"
    wanted = "\n".join([*packages, (ROOT / "constraints.txt").read_text()])
    if stamp.is_file() and stamp.read_text() == wanted:
        return
    print(f"Installing the peers in {HOME}.", file=sys.stderr)
    if not (_try([sys.executable, "-m", "venv", HOME / "venv"]) and _try([*_PIP, *packages])):
        raise SystemExit(f"nbconvert could not be installed. See {HOME / 'install.log'}.")
    stamp.write_text(wanted)


def use_this_checkout() -> None:
    """The peers' cells import from it. Several checkouts can share one installation in turn."""
    [packages] = HOME.glob("venv/lib/python*/site-packages")
    (packages / "checkout.pth").write_text(str(ROOT))


def install_quarto() -> Path:
    """From its makers' package, or else from PATH, or else from conda-forge."""
    packaged, conda = PYTHON.with_name("quarto"), HOME / "quarto/bin/quarto"
    for quarto in (packaged, conda):
        if quarto.exists():
            return quarto
    if _try([*_PIP, "quarto-cli"]):
        return packaged
    if on_path := shutil.which("quarto"):
        return Path(on_path)
    if _try(["micromamba", "create", "-y", "-p", HOME / "quarto", "-c", "conda-forge", "quarto"]):
        return conda
    raise SystemExit(
        f"Quarto could not be installed: see {HOME / 'install.log'}. Put quarto or micromamba "
        "on PATH, and try again."
    )


def variables_for(quarto: Path) -> dict[str, str]:
    """What conda's activation would set. Set once here, it is not timed with every render."""
    prefix = quarto.parent.parent
    scripts = sorted(prefix.glob("etc/conda/activate.d/*.sh"))
    shell = 'export CONDA_PREFIX="$0"; for script; do . "$script"; done; env -0'
    listed = subprocess.check_output(["bash", "-c", shell, prefix, *scripts], text=True)
    variables = dict(entry.split("=", 1) for entry in listed.split("\0") if entry)
    own = {k: v for k, v in variables.items() if k.startswith(("QUARTO_", "DENO_", "TYPST_"))}
    return own | {"QUARTO_PYTHON": str(PYTHON)}


def _try(command: Command) -> bool:
    HOME.mkdir(exist_ok=True)
    with (HOME / "install.log").open("a") as log:
        found = shutil.which(command[0])
        return bool(found) and not subprocess.run(command, stdout=log, stderr=log).returncode
