"""Opens the ZIP containers of .docx and .xlsx files, with limits on their size."""

import io
import zipfile

from .detection import OLE_SIGNATURE
from .source import MAX_FILE_SIZE, Source, check_content_size

# Real documents have a compression ratio between 5 and 30.
MAX_EXPANSION = 100
_EXTRA_BYTES = 5_000_000


def read_whole_file(source: Source) -> io.BytesIO:
    return io.BytesIO(check_content_size(source.binary_stream.read(MAX_FILE_SIZE + 1)))


def open_archive(content: io.BytesIO, suffix: str) -> zipfile.ZipFile:
    """Checks the declared member sizes, which `zipfile` enforces. `suffix` is for messages."""
    if content.getbuffer()[:4] == OLE_SIGNATURE:
        raise ValueError(f"it has a password or an older format; save it as a plain .{suffix} file")
    try:
        archive = zipfile.ZipFile(content)
    except zipfile.BadZipFile as error:
        raise ValueError(f"it is damaged, or not a .{suffix} file") from error
    members = archive.infolist()
    # `zipfile` unpacks the other methods without a bound, and Office never uses them.
    if {member.compress_type for member in members} - {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:
        raise ValueError(f"it is not compressed as a .{suffix} file is")
    size = sum(member.file_size for member in members)
    if size > min(MAX_FILE_SIZE, MAX_EXPANSION * content.getbuffer().nbytes + _EXTRA_BYTES):
        limit = f"{MAX_FILE_SIZE // 10**6} MB or {MAX_EXPANSION} times its size"
        raise ValueError(f"unpacked, it is over the limit of {limit}")
    return archive
