"""The amounts of new cases. One that is missing or negative sends its case to review."""

from dataclasses import dataclass, field

import numpy as np

from rejectcore.core import Floats, InputError, shown
from rejectcore.deploy.policy import Policy
from rejectcore.io.formats.table import Table
from rejectcore.io.meaning.money import Amounts
from rejectcore.wording import counted, places

_NAMED_ROWS = 5


@dataclass
class _Rows:
    count: int = 0
    first: list[int] = field(default_factory=list)

    def add(self, table: Table, rows: np.ndarray) -> None:
        self.count += rows.size
        if named := rows[: _NAMED_ROWS - len(self.first)].tolist():
            self.first += table.locate(named)


@dataclass
class AmountColumn:
    """Reads a batch at a time, and keeps count of the rows to tell the user about."""

    column: int
    unit: str
    reader: Amounts
    _missing: _Rows = field(default_factory=_Rows)
    _negative: _Rows = field(default_factory=_Rows)

    @staticmethod
    def of(policy: Policy, table: Table) -> "AmountColumn":
        name = policy.column_names["amount"]
        if not table.has(name) and not name.isdecimal():
            raise InputError(
                f"The policy takes each case's amount from {shown(name)}, which the file lacks",
                "give the amount column's name or position",
                "amount",
            )
        reader = Amounts.for_notation(policy.notation)
        return AmountColumn(table.find(name, "amount"), table.unit, reader)

    def read(self, table: Table) -> Floats:
        amounts = self.reader.read(table, self.column)
        self._missing.add(table, np.flatnonzero(np.isnan(amounts)))
        self._negative.add(table, np.flatnonzero(amounts < 0))
        return amounts

    def notices(self, fate: str) -> list[str]:
        """`fate` says what became of `{rows}`."""
        refunds = " If they are refunds, leave them out, or give their size without the sign."
        notices = [
            fate.format(rows=f"{counted(rows.count, 'row')} with a {kind} amount")
            + f": {places(self.unit, rows.first, rows.count)}.{advice}"
            for rows, kind, advice in (
                (self._missing, "missing", ""),
                (self._negative, "negative", refunds),
            )
            if rows.count
        ]
        return [*notices, *filter(None, [self.reader.notice])]
