"""Runs the `python` and `sh` examples of each page, in order, in a temporary directory.

`console` blocks install, download or run for many minutes; `.ci/run` and the tests of training
cover those.
"""

import importlib.util
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.conftest import ROOT

OPTIONAL = ["ray", "pandas", "datasets", "pytextrank", "keybert", "yake", "en_core_web_sm"]
OPTIONAL += ["de_core_news_sm"]
EXAMPLES = [
    pytest.param(language, "\n".join(blocks), id=f"{page.name}-{language}")
    for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
    for language in ("python", "sh")
    if (blocks := re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.DOTALL))
]


def configure_local_ray(home):
    """The variables for a cluster of its own that contacts nothing outside this machine."""
    # Without this file, Ray asks the cloud providers' metadata services where it runs.
    (home / "ray_bootstrap_config.yaml").write_text("max_workers: 0")
    return {
        "HOME": str(home),
        "RAY_ADDRESS": "local",
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
        "RAY_USAGE_STATS_ENABLED": "0",
    }


@pytest.mark.parametrize(("language", "code"), EXAMPLES)
def test_documented_examples_succeed(tmp_path, language, code):
    for package in OPTIONAL:
        if re.search(rf"\b{package}\b", code) and importlib.util.find_spec(package) is None:
            pytest.skip(f"{package} is not installed")
    shutil.copytree(ROOT / "assets", tmp_path / "assets", ignore=shutil.ignore_patterns("kp20k"))
    (tmp_path / "example").write_text(code)
    environment = {
        **os.environ,
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
    }
    if "import ray" in code:
        environment |= configure_local_ray(tmp_path)
    command = [sys.executable, "example"] if language == "python" else ["bash", "-eu", "example"]
    process = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert process.returncode == 0, process.stderr
    assert process.stdout


def test_relative_links_have_targets():
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        for target in re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"
