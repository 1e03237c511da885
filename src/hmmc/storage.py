"""The model file: settings and named arrays in the safetensors layout, used in place."""

from __future__ import annotations

import json
import mmap
import os
import stat
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import reduce
from operator import mul

from hmmc.errors import Error, InputError, InputTypeError, ModelFileError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

StrPath = str | os.PathLike[str]

FORMAT_VERSION = 1
GZIP_MAGIC = b"\x1f\x8b"
_ALIGNMENT = 64
_SMALLEST_MAPPED = 1 << 16  # mappings hold file descriptors, which small models would use up
_MAX_HEADER_BYTES = 100_000_000
_TYPE_CODES = {
    **{"U8": "B", "U16": "H", "U32": "I", "U64": "Q"},
    **{"I8": "b", "I16": "h", "I32": "i", "I64": "q"},
    **{"F32": "f", "F64": "d"},
}
_ITEM_SIZES = {dtype: int(dtype[1:]) // 8 for dtype in _TYPE_CODES}


class _Array:
    def __init__(self, dtype: str, shape: tuple[int, ...], data: memoryview, crc: int) -> None:
        self.dtype, self.shape, self.data, self.crc = dtype, shape, data, crc


class ModelFile:
    """An immutable model, either mapped from disk or held in memory."""

    def __init__(
        self, kind: str, settings: Mapping[str, Any], arrays: dict[str, _Array], name: str
    ) -> None:
        self.kind = kind
        self.settings = settings
        self.name = name
        self._arrays = arrays
        self._verified: set[str] = set()

    @classmethod
    def pack(cls, kind: str, settings: Mapping[str, Any], arrays: Mapping[str, Any]) -> ModelFile:
        """Wrap JSON-ready settings and C-contiguous buffers, which must not change afterwards."""
        described = {key: _describe(array) for key, array in arrays.items()}
        file = cls(kind, json.loads(json.dumps(settings)), described, f"the {kind}")
        file._verified.update(described)
        return file

    @classmethod
    def open(cls, path: StrPath) -> ModelFile:
        name = checked_path(path)
        with open(name, "rb") as stream:
            # A pipe has no size, and cannot be mapped.
            if os.fstat(stream.fileno()).st_size < _SMALLEST_MAPPED:
                return cls.parse(stream.read(), name)
            return cls.parse(mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ), name)

    @classmethod
    def parse(cls, content: bytes | mmap.mmap, name: str) -> ModelFile:
        if content[:2] == GZIP_MAGIC:
            with _blaming(name):
                content = zlib.decompress(content, wbits=16 + zlib.MAX_WBITS)
        header, body = _split(memoryview(content), name)
        with _blaming(name):
            metadata = header.pop("__metadata__")
            if int(metadata["version"]) > FORMAT_VERSION:
                raise ModelFileError(
                    f"{name} has format version {metadata['version']}, and this release reads "
                    f"up to {FORMAT_VERSION}; upgrade hmmc"
                )
            if metadata["header_crc32"] != _header_crc(header, metadata["model"]):
                raise ValueError("its header fails its checksum")
            model = json.loads(metadata["model"])
            arrays = {key: _locate(key, header[key], body, model["crc32"][key]) for key in header}
            return cls(str(model["kind"]), dict(model["settings"]), arrays, name)

    def __iter__(self) -> Iterator[str]:
        return iter(self._arrays)

    def array(self, key: str) -> memoryview:
        """The array, flat and read-only. Its checksum is verified at first use."""
        if key not in self._arrays:
            raise ModelFileError(f"{self.name} is damaged: it lacks the array {key!r}")
        array = self._arrays[key]
        if key not in self._verified:
            if zlib.crc32(array.data) != array.crc:
                raise ModelFileError(f"{self.name} is damaged: {key!r} fails its checksum")
            self._verified.add(key)
        return array.data.cast(_TYPE_CODES[array.dtype])  # type: ignore[call-overload,no-any-return]

    def shape(self, key: str) -> tuple[int, ...]:
        return self._arrays[key].shape

    def strings(self, key: str) -> list[str]:
        """The list that `pack_strings` stored."""
        with self.checking():
            strings = list(json.loads(str(self.array(key), "utf-8", "surrogatepass")))
            if not set(map(type, strings)) <= {str}:
                raise ValueError(f"{key!r} holds more than strings")
            return strings

    def replace(
        self, settings: Mapping[str, Any], arrays: Mapping[str, Any], drop: Iterable[str] = ()
    ) -> ModelFile:
        """A copy with these settings and arrays added or changed, less the arrays in `drop`."""
        file = self.pack(self.kind, {**self.settings, **settings}, arrays)
        kept = self._arrays.keys() - {*drop, *arrays}
        file._arrays.update({key: self._arrays[key] for key in sorted(kept)})
        file._verified.update(kept & self._verified)
        file.name = self.name
        return file

    def checking(self, passing: type[Error] = ModelFileError) -> Any:
        """A context in which a failure to make sense of the content is blamed on the file."""
        return _blaming(self.name, passing)

    @property
    def n_bytes(self) -> int:
        """The size on disk."""
        return sum(len(piece) for piece in self._pieces())

    def save(self, path: StrPath) -> None:
        """Replace `path` in one step, so that a crash or a reader never sees half a model."""
        target = os.path.realpath(checked_path(path))
        if os.path.exists(target) and not (os.path.isfile(target) and os.access(target, os.W_OK)):
            raise InputError(f"cannot save to {os.fspath(path)}: it is not a writable file")
        draft = os.path.join(os.path.dirname(target), f".hmmc-{os.urandom(6).hex()}.tmp")
        try:
            with open(draft, "xb") as stream:
                with suppress(FileNotFoundError):
                    os.chmod(draft, stat.S_IMODE(os.stat(target).st_mode))
                stream.writelines(self._pieces())
                stream.flush()
                os.fsync(stream.fileno())
            os.replace(draft, target)
        except OSError as error:
            raise OSError(error.errno, error.strerror, os.fspath(path)) from None
        finally:
            with suppress(OSError):
                os.remove(draft)

    def __reduce__(self) -> tuple[Any, ...]:
        return ModelFile.parse, (b"".join(self._pieces()), f"the pickled {self.kind}")

    def _pieces(self) -> list[bytes | memoryview]:
        # The layout allows no gaps, so arrays stay aligned by coming in order of alignment.
        keys = sorted(self._arrays, key=lambda key: (-_alignment(self._arrays[key].data), key))
        header: dict[str, Any] = {}
        end = 0
        for key in keys:
            array = self._arrays[key]
            start, end = end, end + len(array.data)
            header[key] = {"dtype": array.dtype, "shape": array.shape, "data_offsets": [start, end]}
        checksums = {key: self._arrays[key].crc for key in keys}
        model = _json({"kind": self.kind, "settings": self.settings, "crc32": checksums})
        header["__metadata__"] = {
            "format": "hmmc",
            "version": str(FORMAT_VERSION),
            "model": model,
            "header_crc32": _header_crc(header, model),
        }
        text = _json(header).encode()
        text += b" " * (-(8 + len(text)) % _ALIGNMENT)
        return [len(text).to_bytes(8, "little"), text, *(self._arrays[key].data for key in keys)]


def checked_path(path: StrPath) -> str:
    if not isinstance(path, str | os.PathLike):
        raise InputTypeError(f"expected the path of a file, not {type(path).__name__}")
    return os.fspath(path)


def pack_strings(strings: Iterable[str]) -> bytes:
    """Any strings as one array: a JSON list in UTF-8."""
    text = json.dumps(list(strings), ensure_ascii=False, separators=(",", ":"))
    return text.encode("utf-8", "surrogatepass")


@contextmanager
def _blaming(name: str, passing: type[Error] = ModelFileError) -> Iterator[None]:
    try:
        yield
    except (passing, ImportError, MemoryError, OSError):
        raise
    except Exception as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise ModelFileError(f"{name} is damaged: {cause}") from error


def _json(value: object) -> str:
    return json.dumps(value, sort_keys=True, separators=(",", ":"))


def _header_crc(entries: Mapping[str, Any], model: str) -> str:
    return str(zlib.crc32(_json([entries, model]).encode()))


def _alignment(data: memoryview) -> int:
    return min(len(data) & -len(data), _ALIGNMENT) or _ALIGNMENT


def _describe(array: Any) -> _Array:
    view = memoryview(array).toreadonly()
    family = "F" if view.format in "fd" else "U" if view.format.isupper() else "I"
    data = view.cast("B") if view.nbytes else memoryview(b"")
    return _Array(f"{family}{8 * view.itemsize}", view.shape or (), data, zlib.crc32(data))


def _split(content: memoryview, name: str) -> tuple[dict[str, Any], memoryview]:
    """The header, and the bytes of the arrays."""
    end = 8 + int.from_bytes(content[:8], "little")
    if bytes(content[8:9]) == b"{" and len(content) < end <= _MAX_HEADER_BYTES:
        raise ModelFileError(f"{name} is damaged: it is cut short inside its header")
    with suppress(LookupError, RecursionError, TypeError, ValueError):
        header = json.loads(bytes(content[8:end])) if end <= _MAX_HEADER_BYTES else {}
        if header["__metadata__"]["format"] == "hmmc" and end % 8 == 0:
            return header, content[end:]
    raise ModelFileError(f"{name} is not an hmmc model, or its header is damaged")


def _locate(key: str, entry: Mapping[str, Any], body: memoryview, crc: int) -> _Array:
    start, end = entry["data_offsets"]
    shape = tuple(map(int, entry["shape"]))
    item_size = _ITEM_SIZES[entry["dtype"]]
    if end > len(body):
        raise ValueError(f"it is cut short inside {key!r}")
    if not 0 <= start <= end or start % item_size or end - start != reduce(mul, shape, item_size):
        raise ValueError(f"{key!r} has impossible offsets")
    return _Array(entry["dtype"], shape, body[start:end], crc)
