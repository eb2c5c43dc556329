"""Compresses arrays of small unsigned integers for serialization."""

import mmap
import zlib
from collections.abc import Callable, Iterable, Sequence

import numpy as np
import safetensors.numpy

from ..annotations.array_types import Array
from ..text.array_ops import compute_run_positions

# Values in each block of a `BlockArray`. Part of the model format.
BLOCK_SIZE = 2**12


def pack_arrays(arrays: dict[str, Array]) -> bytes:
    """Compresses flat unsigned arrays, split into byte planes because high bytes are mostly 0."""
    planes = {
        name: np.ascontiguousarray(array[:, None].astype(f"<u{array.itemsize}").view(np.uint8).T)
        for name, array in arrays.items()
    }
    # Byte sequences seldom repeat here, so zlib's default match search would only cost time.
    compressor = zlib.compressobj(strategy=zlib.Z_RLE)
    return compressor.compress(safetensors.numpy.save(planes)) + compressor.flush()


def unpack_arrays(data: bytes) -> dict[str, Array]:
    stored = safetensors.numpy.load(zlib.decompress(data))
    return {name: _join_planes(planes) for name, planes in stored.items()}


def _join_planes(planes: Array) -> Array:
    """(bytes per value, values) uint8 to a flat array of little-endian unsigned integers."""
    values = np.empty(planes.shape[1], f"<u{len(planes)}")
    for index, plane in enumerate(planes):
        values.view(np.uint8)[index :: len(planes)] = plane
    return values


def encode_deltas(values: Array) -> Array:
    """Returns the differences between consecutive unsigned `values`, small if they ascend."""
    return np.diff(values, prepend=values.dtype.type(0))


def decode_deltas(deltas: Array) -> Array:
    return deltas.cumsum(dtype=deltas.dtype)


def pack_blocks(values: Array, encode: Callable[[Array], Array] = np.asarray) -> list[bytes]:
    """Compresses each block of `values` separately, after `encode` has mapped it to uint32."""
    blocks = []
    for start in range(0, len(values), BLOCK_SIZE):
        encoded = encode(values[start : start + BLOCK_SIZE]).astype("<u4")
        compressor = zlib.compressobj(strategy=zlib.Z_RLE)
        # Z_BLOCK gives each byte plane its own Huffman code.
        planes = (
            compressor.compress(plane.tobytes()) + compressor.flush(zlib.Z_BLOCK)
            for plane in encoded.view(np.uint8).reshape(-1, 4).T
        )
        blocks.append(b"".join(planes) + compressor.flush())
    return blocks


class BlockArray:
    """A flat uint32 array whose `blocks`, from `pack_blocks`, are decompressed on first access.

    `decode` is the inverse of the `encode` that they were packed with.
    """

    def __init__(
        self,
        values: Array,
        blocks: Sequence[bytes] = (),
        decode: Callable[[Array], Array] = np.asarray,
    ) -> None:
        self._values, self._blocks, self._decode = values, blocks, decode
        self._pending = set(range(len(blocks)))

    @classmethod
    def from_blocks(
        cls, length: int, blocks: Sequence[bytes], decode: Callable[[Array], Array]
    ) -> "BlockArray":
        # NumPy would allocate huge pages, and a few decoded blocks would make them all resident.
        buffer = mmap.mmap(-1, 4 * max(length, 1), access=mmap.ACCESS_COPY)
        return cls(np.frombuffer(buffer, np.uint32, length), blocks, decode)

    def load_all_blocks(self) -> Array:
        self._load_blocks(range(len(self._blocks)))
        return self._values

    def load_ranges(self, starts: Array, sizes: Array) -> Array:
        """The whole array, of which only the given ranges are guaranteed to be valid."""
        if self._pending:
            first_blocks = starts // BLOCK_SIZE
            counts = (starts + sizes - 1) // BLOCK_SIZE + 1 - first_blocks
            self._load_blocks(
                (first_blocks.repeat(counts) + compute_run_positions(counts)).tolist()
            )
        return self._values

    def _load_blocks(self, indices: Iterable[int]) -> None:
        # Threads may decode the same block, but each writes the same final values.
        for index in self._pending.intersection(indices):
            planes = np.frombuffer(zlib.decompress(self._blocks[index]), np.uint8).reshape(4, -1)
            block = self._decode(_join_planes(planes))
            self._values[index * BLOCK_SIZE :][: len(block)] = block
            self._pending.discard(index)
