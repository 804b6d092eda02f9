"""byname works when it is installed away from its checkout."""

import os
import shutil
import sys

from support.helpers import ROOT, read_directory_files, run_command

PACKAGED_PATHS = [
    "compiler",
    "templates",
    "firmware",
    "targets",
    "examples",
    "pyproject.toml",
    "setup.py",
    "README.md",
    "LICENSE",
    "NOTICE",
    ".gitignore",
]


def test_installed_copy_runs_the_demo(tmp_path):
    """From a repository, of which pip makes a wheel."""
    checkout, site = tmp_path / "checkout", tmp_path / "site"
    checkout.mkdir()
    for name in PACKAGED_PATHS:
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, checkout / name)
    for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "All"]):
        run_command("git", "-C", checkout, "-c", "user.name=test", "-c", "user.email=test@example.com", *command)
    offline = ["--no-deps", "--no-index", "--no-build-isolation"]
    run_command(sys.executable, "-m", "pip", "install", *offline, "--target", site, f"git+{checkout.as_uri()}")
    shutil.rmtree(checkout)

    # -S leaves out the hook of an editable install, so that nothing can come from this checkout.
    paths = [str(site), *(path for path in sys.path if path.endswith("-packages"))]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(paths)}
    assert str(site) in run_command(
        sys.executable, "-S", site / "bin" / "byname", "demo", env=environment, cwd=tmp_path
    )
    for directory in ("compiler", "firmware", "targets", "templates"):
        installed_files = read_directory_files(site / "byname" / ("" if directory == "compiler" else f"_{directory}"))
        assert {name for name in read_directory_files(ROOT / directory) if "__pycache__" not in name} - set(
            installed_files
        ) == set()
