"""From a path to bytes that can be read twice, and from bytes to lines of text."""

import codecs
import gzip
import io
import os
import sys
import tempfile
import zlib
from collections.abc import Generator, Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from itertools import chain, filterfalse, islice
from typing import IO, Any

from ...advice import Remedy, given
from ...errors import InvalidError
from .. import limits
from ..sheet import ReadOptions
from .encodings import Encoding, detect

_CHUNK = 1 << 18


class Source:
    def __init__(self, file: IO[bytes], options: ReadOptions) -> None:
        self.file = file
        self.options = options
        self.size = file.seek(0, os.SEEK_END)
        self.remembered_encoding: str | None = None

    def head(self, size: int) -> bytes:
        self.file.seek(0)
        return self.file.read(size)

    @cached_property
    def is_workbook(self) -> bool:
        return self.head(4) in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")

    @cached_property
    def is_parquet(self) -> bool:
        return self.head(5) == b"PAR1\x15"  # with the start of its first header, which no text has

    @cached_property
    def detected(self) -> Encoding:
        if self.options.encoding:
            return Encoding(self.options.encoding)
        # The only accent may be on the last line of a large file, so plain stretches are passed over.
        self.file.seek(0)
        blocks = iter(lambda: self.file.read(_CHUNK) + self.file.readline(limits.LINE_LENGTH), b"")
        sample = b"".join([next(blocks), *islice(filterfalse(bytes.isascii, blocks), 8)])
        return detect(sample, self.remembered_encoding)

    @property
    def encoding(self) -> str:
        return self.detected.name

    def chunks(self) -> Iterator[str]:
        """The text from its start, with every kind of line end as a line feed."""
        try:
            "".encode(self.encoding)  # refuses codecs that are not for text
            decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(self.encoding)(), True)
        except (LookupError, ValueError):
            raise InvalidError(f"The encoding {self.encoding!r} is unknown. Try utf-8 or cp1252.") from None
        for start in range(0, self.size, _CHUNK):
            self.file.seek(start)
            end = min(start + _CHUNK, self.size)
            try:
                text = decoder.decode(self.file.read(_CHUNK), end == self.size)
            except UnicodeError:
                remedy = Remedy("Name its encoding, as in ", given(encoding="cp1252"), ".")
                raise InvalidError(f"It is not {self.encoding} text.", remedy) from None
            # Files that were joined keep a byte-order mark at each seam.
            yield text.replace("\ufeff", "")
            if self.options.progress:
                self.options.progress(end, self.size)

    def lines(self) -> Iterator[str]:
        return chain.from_iterable(self.blocks())

    def blocks(self) -> Iterator[list[str]]:
        """Runs of whole lines."""
        rest = ""
        for chunk in self.chunks():
            lines = io.StringIO(rest + chunk).readlines()
            if lines and len(lines[0]) > limits.LINE_LENGTH:
                raise limits.exceeded("A line", limits.LINE_LENGTH, "characters")
            rest = lines.pop() if lines and not lines[-1].endswith("\n") else ""
            yield lines
        yield [rest] if rest.strip("\x1a") else []  # DOS ends a file with Ctrl-Z


@contextmanager
def opened(given: str | IO[Any], options: ReadOptions) -> Generator[Source]:
    """From a path, or from what is left to read of a file that is already open."""
    with ExitStack() as stack:
        given = sys.stdin.buffer if given == "-" else given
        file: IO[Any] = stack.enter_context(open(given, "rb")) if isinstance(given, str) else given
        if file is given or not file.seekable():
            try:
                file = _copy(file, stack.enter_context(tempfile.TemporaryFile()), limits.FILE_BYTES)
            except UnicodeError:
                raise InvalidError("It is not in the encoding that it was opened with. Open it as binary.") from None
        source = Source(file, options)
        if source.size > limits.FILE_BYTES:
            raise limits.exceeded("Its size", limits.FILE_BYTES, "bytes", "Split it.")
        magic = source.head(4)
        if magic.startswith((b"\x1f\x8b", b"\x28\xb5\x2f\xfd", b"\x50\x2a\x4d\x18")):
            source = Source(_decompress(source, stack.enter_context(tempfile.TemporaryFile())), options)
        yield source


def room(packed: int, most: int) -> int:
    """How far `packed` bytes may expand, so that a small file cannot fill the disk or the memory."""
    return min(most, limits.FREE_BYTES + limits.EXPANSION * packed)


def _decompress(source: Source, into: IO[bytes]) -> IO[bytes]:
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd

    codec: Any = gzip if source.head(1) == b"\x1f" else zstd
    source.file.seek(0)
    try:
        with codec.open(source.file) as stream:
            return _copy(stream, into, room(source.size, limits.FILE_BYTES))
    except (EOFError, gzip.BadGzipFile, zlib.error, zstd.ZstdError) as error:
        raise InvalidError(f"It is compressed, but damaged or cut short ({error}). Fetch it again.") from None


def _copy(stream: IO[Any], into: IO[bytes], limit: int) -> IO[bytes]:
    while chunk := stream.read(_CHUNK):
        into.write(chunk.encode() if isinstance(chunk, str) else chunk)
        if into.tell() > limit:
            raise limits.exceeded("Its unpacked size", limit, "bytes", "Unpack or split it first.")
    return into
