"""Fetching a package as a file, with the tools that obey the user's registry and proxy settings."""

import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path


def pip_download(wanted: Sequence[str], folder: Path, label: str, size: int) -> str | None:
    """`wanted` is a requirement and its options. Returns pip's last line if it failed."""
    from tqdm import tqdm

    command = [sys.executable, "-P", "-m", "pip", "download", *wanted, f"--dest={folder}",
               "--progress-bar=raw", "--retries=2", "--no-input",
               "--disable-pip-version-check"]  # fmt: skip
    last = ""
    with (
        subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace"
        ) as pip,
        tqdm(desc=label, total=size, unit="B", unit_scale=True, leave=False, disable=None) as bar,
    ):
        for line in pip.stdout or ():
            match line.split():
                case ["Progress", done, "of", _]:
                    bar.update(int(done) - bar.n)
                case [_, *_]:
                    last = line.strip()
    return f"pip: {last}" if pip.returncode else None


def npm_pack(npm: str, wanted: str, folder: Path) -> str | None:
    """Nothing is installed or run. Returns npm's first line if it failed."""
    command = [npm, "pack", wanted, f"--pack-destination={folder}", "--ignore-scripts",
               "--loglevel=error", "--no-update-notifier"]  # fmt: skip
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    return (done.stderr.strip() or "npm failed").splitlines()[0] if done.returncode else None
