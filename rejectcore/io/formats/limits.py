"""How much a file may hold. Each limit lies well above real use."""

from rejectcore.core import InputError

UPLOAD_BYTES = 1 << 30  # as server.maxUploadSize in .streamlit/config.toml
UNPACKED_BYTES = 4_000_000_000  # also of plain text; Parquet on disk has no limit
# A packed file may always unpack to the first figure, and past it to so many times its size.
ANY_RATIO_BYTES = 250_000_000
UNPACKING_RATIO = 100
COLUMNS = 10_000
LINE_BYTES = 1_000_000
JSON_DEPTH = 20
SPARSE_CELLS = 50_000_000  # in a sheet or in JSON, where an empty cell takes no room in the file
CLASSES = 1_000


def size(count: int) -> str:
    """
    >>> size(4_000_000_000), size(250_000_000)
    ('4 GB', '250 MB')
    """
    return f"{count / 1e9:.0f} GB" if count >= 1e9 else f"{count / 1e6:.3g} MB"


def check_unpacked(unpacked: int, packed: int, *, is_streamed: bool = False) -> None:
    """What is streamed takes no memory, so only its ratio has a limit."""
    most = max(ANY_RATIO_BYTES, UNPACKING_RATIO * packed)
    most = most if is_streamed else min(most, UNPACKED_BYTES)
    if unpacked > most:
        raise InputError(
            f"The file unpacks to more than {size(most)}, the limit for one of its size",
            "save the label and the score alone, as CSV or Parquet",
        )


def check_columns(count: int) -> None:
    if count > COLUMNS:
        raise InputError(
            f"The file has more than {COLUMNS:,} columns, which is the limit",
            "save one row a case, with its label and its score",
        )


def check_cells(rows: int, columns: int) -> None:
    check_columns(columns)
    if rows * columns > SPARSE_CELLS:
        raise InputError(
            f"The table spans {rows:,} rows and {columns:,} columns, past the limit of "
            f"{SPARSE_CELLS:,} cells",
            "save the label and the score alone",
        )
