"""A table as CSV."""

import csv
import io

from rejectcore.present.document import Table


def as_csv(table: Table) -> bytes:
    """For a spreadsheet, which would run a cell that starts like a formula."""
    text = io.StringIO()
    for row in (table.header, *table.rows):
        csv.writer(text).writerow("'" * cell.startswith(tuple("=+-@")) + cell for cell in row)
    return text.getvalue().encode("utf-8-sig", "backslashreplace")
