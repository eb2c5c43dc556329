"""Imports of optional dependencies."""

import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from importlib import import_module
from importlib.util import find_spec
from typing import Any

# What `torch.onnx.export` needs. Training ends by saving, so commands check these first.
EXPORT_MODULES = ("torch", "onnx", "onnxscript")


def import_optional_module(module: str, extra: str) -> Any:
    try:
        # pytextrank prints as it loads, which would corrupt our JSON output.
        with redirect_stdout(sys.stderr):
            return import_module(module)
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(_format_install_message("This", module, extra)) from error


def require_train_extra(purpose: str = "Training", modules: Sequence[str] = ("torch",)) -> None:
    """Raises unless `modules`, which the `train` extra installs, are present. Imports none."""
    for module in modules:
        if find_spec(module) is None:
            raise ModuleNotFoundError(_format_install_message(purpose, module, "train"))


def _format_install_message(purpose: str, module: str, extra: str) -> str:
    return f'{purpose} needs {module}. In a clone of spacy-sasake, run: pip install ".[{extra}]"'
