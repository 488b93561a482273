"""The student's edition: copy it, upgrade it, and open it in JupyterLab."""

import hashlib
import json
import os
import threading
from pathlib import Path

from mlteach.course.material import MATERIAL
from mlteach.course.precompile import precompile
from mlteach.notebook.files import write_atomically

RECORD = ".mlteach.json"  # the hash of each file as it was handed out


def _digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def _read_record(directory: Path) -> dict[str, str]:
    try:
        return dict(json.loads((directory / RECORD).read_bytes())["files"])
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        return {}  # without a record, every file that differs counts as the student's


def init(directory: Path, material: Path = MATERIAL) -> list[str]:
    """Copy the chapters and sheets, never over a changed file. Return what to tell the student."""
    handed_out = _read_record(directory)
    added, updated, kept = 0, 0, []
    for source in sorted(
        [*material.glob("notebooks/*.ipynb"), *material.glob("exercises/*.ipynb")]
    ):
        name, new = source.relative_to(material).as_posix(), _digest(source)
        target = directory / name
        present = _digest(target) if target.exists() else None
        if present not in (None, new, handed_out.get(name)):
            if handed_out.get(name) != new:
                kept.append(name)
            continue
        if present != new:
            write_atomically(target, source.read_bytes())
            added, updated = added + (not present), updated + bool(present)
        handed_out[name] = new
    record = json.dumps({"format": 1, "files": handed_out}, indent=1)
    write_atomically(directory / RECORD, record.encode())
    report = [f"The course is in {directory}: {added} files added, {updated} updated."]
    if kept:
        report.append("Kept your version of these files, although the course has a newer one:")
        report += [f"  {name}" for name in kept]
        report.append("To get the newer one as well, rename yours and run this command again.")
    return report


def lab(directory: Path, flags: list[str]) -> None:
    """Run JupyterLab on the first chapter, with its token, for this machine only."""
    os.environ.setdefault("JUPYTER_PREFER_ENV_PATH", "1")  # the kernel that has mlteach
    threading.Thread(target=precompile, daemon=True).start()  # while the student reads
    from jupyterlab.labapp import LabApp

    defaults = {
        "--ip": "127.0.0.1",
        "--ServerApp.root_dir": str(directory.resolve()),
        "--LabApp.default_url": "/lab/tree/notebooks/00_start_here.ipynb",
        "--MappingKernelManager.transport_encryption": "auto",
        "--ServerApp.allow_root": "True",  # in a container there is often no other user
    }
    given = {flag.split("=")[0].replace("--ServerApp.ip", "--ip") for flag in flags}
    if "--allow-root" in given:
        given.add("--ServerApp.allow_root")
    ours = [f"{flag}={value}" for flag, value in defaults.items() if flag not in given]
    LabApp.launch_instance([*ours, *flags])
