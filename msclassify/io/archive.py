"""Unpacking zip and tar archives, within limits and never outside the folder given."""

import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from msclassify.errors import InputError
from msclassify.io import limits

SUFFIXES = (".zip", ".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz")
MAX_MEMBERS = 2_000_000
MAX_EXPANSION = 500
"""Unpacked size over packed size. Spectra reach about 10, and a file of zeros 1,000."""
_ALWAYS_ALLOWED_BYTES = 2**26
_DAMAGE = (tarfile.TarError, zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError)


def is_archive(path: Path) -> bool:
    """Whether the name is that of an archive."""
    return path.name.lower().endswith(SUFFIXES) and not path.is_dir()


def names_in(path: Path) -> list[str]:
    """Those of the archive's ordinary files, without their folders."""
    return [re.split(r"[\\/]", name)[-1] for name, _, _ in _members(path)]


def unpack(path: Path, folder: Path) -> None:
    """Write the archive's ordinary files under ``folder``. Links and devices are left out."""
    allowed = max(_ALWAYS_ALLOWED_BYTES, MAX_EXPANSION * path.stat().st_size)
    total = 0
    for count, (name, size, member) in enumerate(_members(path), 1):
        total += size
        limits.check_unpacked(size, f"{path} ({name})")
        limits.check_unpacked(total, path, min(allowed, limits.MAX_ARCHIVE_BYTES))
        if count > MAX_MEMBERS:
            raise InputError(f"{path} holds over {MAX_MEMBERS:,} files", "split it", file=path)
        parts = [part for part in re.split(r"[\\/]", name) if part not in ("", ".")]
        target = folder.joinpath(*parts)
        if ".." in parts or name[:1] in "/\\" or re.match("[A-Za-z]:", name) or not parts:
            raise InputError(
                f"{path} holds {name!r}, which lies outside it", "pack it again", file=path
            )
        if not target.resolve().is_relative_to(folder.resolve()) or target.exists():
            raise InputError(
                f"{path} holds {name!r} twice, or outside itself", "pack it again", file=path
            )
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            with target.open("wb") as file:
                while block := _read(member, path):
                    file.write(block)
        except OSError as error:
            raise InputError(
                f"{name!r} cannot be unpacked ({error.strerror})", file=path
            ) from error


def _members(path: Path) -> Iterator[tuple[str, int, IO[bytes]]]:
    """Names, sizes and contents. Neither library reads past a member's stated size."""
    with _reading(path):
        if path.suffix.lower() == ".zip":
            with zipfile.ZipFile(path) as zipped:
                for info in zipped.infolist():
                    link = info.external_attr >> 28 == 0o12
                    if not (link or info.filename.endswith(("/", "\\"))):
                        with zipped.open(info) as member:
                            yield info.filename, info.file_size, member
        else:
            with tarfile.open(path) as tarred:
                for entry in tarred:
                    if entry.isfile() and (content := tarred.extractfile(entry)):
                        yield entry.name, entry.size, content
                # tarfile takes a broken header for the end, and leaves the checksum unread.
                stream = tarred.fileobj
                stream.seek(tarred.offset)
                if not (rest := stream.read(2**20)) or any(rest):
                    raise tarfile.ReadError("its last files are missing")


def _read(member: IO[bytes], path: Path) -> bytes:
    with _reading(path):
        return member.read(2**20)


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except NotImplementedError as error:
        raise InputError(
            f"{path} is packed by a method that is not read, such as Windows' Deflate64",
            "unpack it yourself",
            file=path,
        ) from error
    except (*_DAMAGE, RuntimeError, ValueError) as error:
        raise InputError(
            f"{path} is damaged, cut short or protected by a password ({error})",
            "copy it again, or unpack it yourself",
            file=path,
        ) from error
