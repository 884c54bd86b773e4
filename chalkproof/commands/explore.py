"""`chalkproof explore`: copy the notebooks into a folder, and start JupyterLab there."""

import hashlib
import importlib.util
import json
import os
import secrets
import shlex
import sys
from importlib import metadata
from pathlib import Path
from typing import Annotated

import typer

from chalkproof.files import write_all
from derive.errors import InputError

# The digests of the notebooks as they were copied, by which a later version tells an old copy from a changed one.
RECORD = ".chalkproof-notebooks"
DEFAULT_FOLDER = Path("chalkproof-notebooks")


def packaged_notebooks() -> list[Path]:
    """A wheel has them inside the package, and a checkout beside it."""
    package = Path(__file__).resolve().parent.parent
    return sorted((package / "notebooks").glob("*.ipynb")) or sorted((package.parent / "notebooks").glob("*.ipynb"))


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def course_folder(named: Path) -> Path:
    """Inside a course's folder, the command that made it means that folder, and not a new one within it."""
    is_here = named == DEFAULT_FOLDER or (not named.exists() and Path.cwd().parts[-len(named.parts) :] == named.parts)
    return Path() if is_here and Path(RECORD).is_file() else named


def copy_notebooks(folder: Path) -> dict[str, str]:
    """Write the notebooks that are missing, or are unchanged copies of an older version. Say what became of each."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file; name a folder for the notebooks")
    folder.mkdir(parents=True, exist_ok=True)
    record = folder / RECORD
    known = set(record.read_text(encoding="ascii", errors="replace").split()) if record.is_file() else set()
    outcomes, files = {}, {}
    for source in packaged_notebooks():
        content, copy = source.read_bytes(), folder / source.name
        present = copy.read_bytes() if copy.is_file() else None
        if present == content:
            outcomes[source.name] = "already there"
        elif not os.path.lexists(copy) or (present is not None and _digest(present) in known):
            outcomes[source.name], files[copy] = "copied" if present is None else "updated", content
        else:
            outcomes[source.name] = "kept, since you changed it"
    if files:
        write_all({**files, record: "\n".join(sorted(known | set(map(_digest, files.values())))) + "\n"})
    return outcomes


def install_hint() -> str:
    """chalkproof is on no package index, so the hint names the place that it was installed from."""
    origin = json.loads(metadata.distribution("chalkproof").read_text("direct_url.json") or "{}")
    url = origin.get("url", "file:///path/to/chalkproof")
    if "vcs_info" in origin:
        url = f"{origin['vcs_info']['vcs']}+{url}@{origin['vcs_info']['commit_id']}"
    target = [f"chalkproof[lab] @ {url}"]
    if origin.get("dir_info", {}).get("editable"):
        target = ["-e", f"{Path(__file__).resolve().parents[2]}[lab]"]
    return shlex.join([sys.executable, "-m", "pip", "install", *target])


def start_lab(folder: Path, port: int | None, browser: bool) -> None:
    """Run JupyterLab in this process, which keeps the token off any command line that other users could read."""
    from jupyterlab.labapp import LabApp

    # These win over the user's Jupyter configuration, which may switch the token off or listen to the network.
    options = {
        "ServerApp.root_dir": folder.resolve(),
        "ServerApp.preferred_dir": folder.resolve(),
        "ServerApp.ip": "127.0.0.1",
        "ServerApp.allow_remote_access": False,
        "IdentityProvider.token": f"t{secrets.token_hex(24)}",
        "ServerApp.allow_root": True,  # containers often have no other user
        "LabApp.default_url": f"/lab/tree/{packaged_notebooks()[0].name}",
    }
    for manager in ("ContentsManager", "FileContentsManager", "AsyncLargeFileManager"):
        options |= {f"{manager}.preferred_dir": "/"}
    options |= {f"{manager}.root_dir": folder.resolve() for manager in ("FileContentsManager", "AsyncLargeFileManager")}
    options |= ({"ServerApp.port": port} if port else {}) | ({} if browser else {"ServerApp.open_browser": False})
    server = LabApp.initialize_server([f"--{name}={value}" for name, value in options.items()])
    server.identity_provider.token_generated = True  # so that the address that it prints has the token in it
    server.start()


def run(
    folder: Annotated[Path, typer.Argument(help="Where to keep the notebooks.")] = DEFAULT_FOLDER,
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="JupyterLab's port.")] = None,
    browser: Annotated[bool, typer.Option(help="Open a browser.")] = True,
    start: Annotated[bool, typer.Option(help="Start JupyterLab, or only copy the notebooks.")] = True,
) -> None:
    """Copy the course's notebooks into a folder, and open them in JupyterLab."""
    folder = course_folder(folder)
    for name, outcome in copy_notebooks(folder).items():
        print(f"{folder / name}: {outcome}", flush=True)
    if not start:
        return
    if not importlib.util.find_spec("jupyterlab"):
        raise InputError(
            f"the notebooks are ready, but JupyterLab is not installed. Install it with\n  {install_hint()}"
        )
    start_lab(folder, port, browser)
