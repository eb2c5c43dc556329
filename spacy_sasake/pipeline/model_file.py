"""Serializes a component's state as one versioned msgpack file, which contains no code."""

import hashlib
import threading
import zlib
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, ClassVar, Self

import srsly
from safetensors import SafetensorError

from ..annotations.extensions import warn_about_conflicts
from ..phrases.normal_forms import NORMAL_FORM_VERSION
from .fork_safety import limit_threads_after_fork
from .migration import migrate_format_1, migrate_format_2

MODEL_FORMAT_VERSION = 3
BUNDLED_WEIGHTS_DIRECTORY = Path(__file__).parents[1] / "weights"

Scorer = Callable[..., dict[str, Any]]
_LOAD_ERRORS = (ValueError, LookupError, TypeError, RuntimeError, SafetensorError, zlib.error)
_LOAD_LOCK = threading.RLock()


def serialize_model(kind: str, parts: dict[str, Any]) -> bytes:
    content = srsly.msgpack_dumps({"kind": kind, "normal_form": NORMAL_FORM_VERSION, **parts})
    checksum = hashlib.sha256(content).hexdigest()
    return srsly.msgpack_dumps(
        {"format": MODEL_FORMAT_VERSION, "sha256": checksum, "content": content}
    )


def deserialize_model(kind: str, data: bytes) -> dict[str, Any]:
    """Returns the parts of a model file of factory `kind`, migrated to the current format."""
    stored = srsly.msgpack_loads(data)
    if stored["format"] > MODEL_FORMAT_VERSION:
        raise ValueError(f"format {stored['format']} is above the supported {MODEL_FORMAT_VERSION}")
    if stored["format"] == 1:
        parts = migrate_format_1(kind, stored)
    elif hashlib.sha256(stored["content"]).hexdigest() == stored["sha256"]:
        parts = srsly.msgpack_loads(stored["content"])
        if stored["format"] == 2:
            parts = migrate_format_2(parts)
    else:
        raise ValueError("the checksum does not match")
    if parts["kind"] != kind:
        raise ValueError(f"they are those of a {parts['kind']}")
    if parts["normal_form"] != NORMAL_FORM_VERSION:
        raise ValueError(f"normal_form is {parts['normal_form']}, not {NORMAL_FORM_VERSION}")
    return parts


def resolve_pretrained_path(kind: str, pretrained: Any) -> Path | None:
    """Returns the model file for `pretrained`: a bool, or a file, component or pipeline path."""
    if isinstance(pretrained, bool):
        return BUNDLED_WEIGHTS_DIRECTORY / kind if pretrained else None
    if not isinstance(pretrained, str) or not pretrained:
        raise ValueError(f"pretrained must be true, false or a path, not {pretrained!r}.")
    path = Path(pretrained).absolute()
    return next((p for p in (path / kind / "model", path / "model") if p.is_file()), path)


class SerializableComponent:
    """Implements spaCy's serialization methods with `_get_parts` and `_load_parts`.

    Pretrained weights load on first use, so a saved pipeline's own weights can replace them first.
    """

    factory_name: ClassVar[str]

    def __init__(self, name: str, pretrained: bool | str, scorer: Scorer | None) -> None:
        limit_threads_after_fork()
        warn_about_conflicts()
        self.name, self.pretrained, self.scorer = name, pretrained, scorer
        self.cfg: dict[str, Any] = {}
        self._pending_weights_path = resolve_pretrained_path(self.factory_name, pretrained)

    def _get_parts(self, exclude: Sequence[str]) -> dict[str, Any]:
        raise NotImplementedError

    def _load_parts(self, parts: dict[str, Any]) -> None:
        raise NotImplementedError

    def _load_pretrained(self, path: Path) -> None:
        self.from_bytes(path.read_bytes())

    def ensure_loaded(self) -> None:
        limit_threads_after_fork()  # first, because loading may run torch
        if self._pending_weights_path is not None:
            with _LOAD_LOCK:
                if self._pending_weights_path is not None:
                    self._load_pretrained(self._pending_weights_path)

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        self.ensure_loaded()
        return serialize_model(self.factory_name, self._get_parts(list(exclude)))

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        try:
            self._load_parts(deserialize_model(self.factory_name, bytes_data))
        except _LOAD_ERRORS as error:
            raise ValueError(
                f"Cannot load the weights of {self.name!r}, which are damaged or meant for "
                f"another model or release: {error}"
            ) from error
        self._pending_weights_path = None
        return self

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        data = self.to_bytes(exclude=exclude)
        Path(path).mkdir(exist_ok=True)
        (Path(path) / "model").write_bytes(data)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        return self.from_bytes((Path(path) / "model").read_bytes(), exclude=exclude)
