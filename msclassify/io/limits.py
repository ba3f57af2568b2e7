"""Limits on input, far above real use, so that a damaged file cannot exhaust the machine."""

from pathlib import Path

from msclassify.errors import InputError

MAX_POINTS = 20_000_000
"""Points in one spectrum."""

MAX_UNPACKED_BYTES = 2 * 2**30 - 1
"""Anything that is read whole: a file, an archive's member or an HDF5 dataset, once unpacked."""

MAX_ARCHIVE_BYTES = 200 * 2**30
"""All the members of one archive, once unpacked."""

MAX_TABLE_VALUES = 250_000_000
"""Samples times features."""

MAX_TABLE_SIDE = 5_000_000
"""Samples, or features, of one table."""


def check_points(count: int, source: Path | str) -> None:
    """Refuse a spectrum with too many points."""
    if count > MAX_POINTS:
        raise InputError(
            f"{source}: a spectrum of {count:,} points is over the limit of {MAX_POINTS:,}",
            "if the file is sound, export a narrower m/z range",
        )


def check_unpacked(size_bytes: int, source: Path | str, limit_bytes: int | None = None) -> None:
    """Refuse content that is too large; the limit is that of one file unless given."""
    limit_bytes = MAX_UNPACKED_BYTES if limit_bytes is None else limit_bytes
    if size_bytes > limit_bytes:
        raise InputError(
            f"{source}: its content is over the limit of {limit_bytes / 2**30:.3g} GiB",
            "if the file is sound, split it into smaller ones",
        )


def check_table(rows: int, columns: int, source: Path | str) -> None:
    """Refuse a table that is too large to hold in memory."""
    if rows * columns > MAX_TABLE_VALUES or max(rows, columns) > MAX_TABLE_SIDE:
        raise InputError(
            f"{source}: a table of {rows:,} by {columns:,} is over the limit of "
            f"{MAX_TABLE_VALUES:,} values and {MAX_TABLE_SIDE:,} a side",
            "if the file is sound, keep fewer samples or features",
        )
