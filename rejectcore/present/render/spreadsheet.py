"""A table as CSV."""

import csv
import io

from rejectcore.present.document import Table


def as_csv(table: Table) -> bytes:
    """A cell that starts like a formula gets an apostrophe, or a spreadsheet would run it."""
    text = io.StringIO()
    for row in (table.header, *table.rows):
        csv.writer(text).writerow(
            f"'{cell}" if cell.startswith(tuple("=+-@")) else cell for cell in row
        )
    return text.getvalue().encode("utf-8-sig", "backslashreplace")
