"""Delimited text and ARFF, a block at a time. Cells are never rewritten: a line gains an ending."""

import csv
import io
import itertools
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import IO

from rejectcore.core import InputError, shown
from rejectcore.io.formats import limits
from rejectcore.io.formats.arrays import Cells, from_texts
from rejectcore.io.formats.delimited import parsed_by_arrow
from rejectcore.io.formats.dialect import SPACES, WIDE_SPACES, Dialect, no_rows
from rejectcore.io.formats.lines import BYTE_ORDER_MARK, END_OF_FILE, with_line_feeds
from rejectcore.io.formats.numbers import is_number
from rejectcore.io.formats.records import records
from rejectcore.io.formats.table import Columns, counted_from_1
from rejectcore.io.formats.totals import start_of_totals
from rejectcore.io.formats.writing import Decisions, exact_codec

_BLOCK_LETTERS = 1 << 20
_BATCH_LINES = 1 << 15
_MOST_NOTICES = 5
_LINE_END = "\r\n" + END_OF_FILE

_Line = tuple[int, str, list[str] | None]  # its number, its text, and its cells if it is a case
# The text before each decision and then after the last, with the cases' cells and line numbers.
_Batch = tuple[list[str], dict[int, list[Cells]], Sequence[int]]


def copy_delimited(
    head: bytes,
    dialect: Dialect,
    stream: IO[bytes],
    output: IO[bytes],
    decider: Decisions,
    on_block: Callable[[], None],
) -> None:
    codec = exact_codec(dialect.encoding, head)
    limits.check_columns(len(dialect.names))
    no_cells = Columns.of_rows([], len(dialect.names))
    table = no_cells.table("", dialect.names, dialect.marks, counted_from_1)
    layout = _Layout(dialect, decider.columns_in(table), _separator(dialect, head), decider)

    @lru_cache(maxsize=2 * limits.CLASSES)
    def cell(word: str) -> str:
        return layout.cell(_as_text(word, decider.notices, codec, dialect))

    cells = [*map(cell, decider.names)]
    blocks = _blocks(io.TextIOWrapper(stream, *codec, newline=""))
    first = next(blocks)
    mark = BYTE_ORDER_MARK if first[0].startswith(BYTE_ORDER_MARK) else ""
    first[0] = first[0].removeprefix(mark)
    while len(first) < dialect.skipped_lines and (more := next(blocks, None)):
        first += more
    start = dialect.skipped_lines
    while len(dialect.names) == 1 and start and not first[start - 1].strip(' \t"\r\n'):
        start -= 1  # the first scores are missing
    above, body = first[:start], first[start:]
    unwritten = mark + layout.headed(above, cells)  # until the first block has been judged
    layout.note_undecided_lines(above)
    rows = 0
    totals: list[str] = []
    blocks = _without_totals(itertools.chain([body], blocks), dialect.separator, totals)
    for pieces, scores, lines in layout.batches(blocks, start):
        added = decider.decide(table.part(scores, lines))
        step = len(added) + 1
        parts = [""] * (step * len(lines) + 1)
        parts[::step] = pieces
        for at, (codes, words) in enumerate(added, 1):
            endings = [layout.separator + cell(word) for word in words]
            parts[at::step] = [endings[code] for code in codes.tolist()]
        output.write((unwritten + "".join(parts)).encode(*codec))
        unwritten, rows = "", rows + len(lines)
        on_block()
    if rows == 0:
        raise no_rows()
    if totals:
        output.write("".join(totals).encode(*codec))
        decider.notices.append("The last row holds totals, and has no decision.")


def _without_totals(
    blocks: Iterator[list[str]], separator: str, totals: list[str]
) -> Iterator[list[str]]:
    """The same blocks. A row of totals at the end of the last goes to `totals` instead."""
    last = next(blocks)
    for block in blocks:
        yield last
        last = block
    text = "".join(last)
    if (start := start_of_totals(text, separator)) is not None:
        totals.append(text[start:])
        last = io.StringIO(text[:start], newline="").readlines()
    yield last


def _separator(dialect: Dialect, head: bytes) -> str:
    if len(dialect.names) > 1 or dialect.is_arff:
        return dialect.separator
    return ";" if b"," in head else ","


def _as_text(name: str, notices: list[str], codec: tuple[str, str], dialect: Dialect) -> str:
    """A decision or a class, after an apostrophe if a spreadsheet would run it."""
    try:
        name.encode(*codec)
    except UnicodeEncodeError:
        raise InputError(
            f"The name {shown(name)} cannot be written in this file's encoding, Windows-1252",
            "choose another, or save the file as UTF-8",
        ) from None
    if not re.match(r"[=@]|[-+].", name) or is_number(name) or dialect.is_arff:
        return name
    if len(notices) < _MOST_NOTICES:
        notices.append(
            f"{shown(name)} is written after an apostrophe, so that a spreadsheet keeps it as text."
        )
    return "'" + name


def _blocks(text: IO[str]) -> Iterator[list[str]]:
    """Whole lines, each with its own ending."""
    count = 0
    try:
        while block := text.read(_BLOCK_LETTERS) + text.readline(limits.LINE_BYTES + 1):
            lines = io.StringIO(block, newline="").readlines()
            if "\0" in block or max(map(len, lines)) > limits.LINE_BYTES:
                at = next(
                    at
                    for at, line in enumerate(lines, count + 1)
                    if "\0" in line or len(line) > limits.LINE_BYTES
                )
                raise InputError(
                    f"Line {at:,} holds a zero byte or is longer than "
                    f"{limits.size(limits.LINE_BYTES)}",
                    "the file may be damaged, so save it again",
                )
            count += len(lines)
            yield lines
    except UnicodeDecodeError:
        raise InputError(
            f"The text is cut off or damaged after line {count:,}", "save the file again as UTF-8"
        ) from None


def _for_reading(text: str) -> bytes:
    """As the reader would see these lines."""
    return with_line_feeds(text.encode(errors="replace"))


@dataclass(frozen=True)
class _Layout:
    """Where in a file's lines the decisions go."""

    dialect: Dialect
    columns: list[int]  # that a decision needs
    separator: str
    decider: Decisions

    @cached_property
    def _width(self) -> int:
        return len(self.dialect.names)

    def cell(self, word: str) -> str:
        quote = self.dialect.quote
        if not word:
            is_spaced = self.separator in (SPACES, WIDE_SPACES)
            return "?" if self.dialect.is_arff else "NA" if is_spaced else ""
        if self.dialect.is_arff and not re.fullmatch(r"[\w-]+", word):
            return quote + re.sub(r"""[\\'"]""", r"\\\g<0>", word) + quote
        if any(sign in word for sign in (self.separator, quote, "\n", "\r")):
            return quote + word.replace(quote, 2 * quote) + quote
        return word

    def headed(self, above: list[str], cells: list[str]) -> str:
        """The lines above the cases, with the new column in their header."""
        if self.dialect.header_line is None:
            return "".join(above)
        start, (title, *further) = self.dialect.header_line - 1, map(self.cell, self.decider.titles)
        if self.dialect.is_arff:
            ending = above[start].removeprefix(above[start].rstrip("\r\n"))
            attribute = f"@attribute {title} {{{','.join(dict.fromkeys(cells))}}}{ending}"
            attribute += "".join(f"@attribute {each} string{ending}" for each in further)
            return "".join([*above[:start], attribute, *above[start:]])
        reader = csv.reader(above[start:], delimiter=self.dialect.delimiter, skipinitialspace=True)
        titles = next(reader)
        end = start + reader.line_num
        width = self._width - self.dialect.has_row_names
        before, after = self._split("".join(above[start:end]), titles, width)
        below = above[end:]
        if below and "continuous" in below[0].rstrip("\r\n").split(self.separator):
            # Orange's rows of types and of roles.
            for at, word in zip(range(len(below)), ("discrete", "meta"), strict=False):
                body, ending = self._split(below[at], [], width)
                below[at] = body + (self.separator + word) * (1 + len(further)) + ending
        header = self.separator.join([before, title, *further])
        return "".join([*above[:start], header, after, *below])

    def note_undecided_lines(self, above: list[str]) -> None:
        """Says so wherever one of these lines gets no decision and might have been a case."""
        header, notices = self.dialect.header_line, self.decider.notices
        if header and not self.dialect.names[self.columns[0]]:
            notices.append(f"Line {header} was read as the header, and has no decision.")
        if not header and "".join(above[self.dialect.skip :]).strip():
            notices.append(f"The cases were taken to start on line {len(above) + 1:,}.")
        elif header:
            below = enumerate(above[header:], header + 1)
            self.decider.comments += [at for at, line in below if self._is_wide_comment(line)]

    def _is_wide_comment(self, line: str) -> bool:
        is_as_wide = line.count(self.dialect.separator) >= self._width - 1
        is_marked = line.lstrip(' "').startswith(("#", "%", "//"))
        return is_as_wide and is_marked and not self.dialect.is_arff

    def _split(self, record: str, cells: list[str], width: int) -> tuple[str, str]:
        """A record's text before and after its new cell, which goes into one column in all."""
        body = record.rstrip(_LINE_END)
        ending, gap = record[len(body) :], self.dialect.separator
        if gap in (SPACES, WIDE_SPACES):
            return body, ending
        count = body.count(gap) + 1
        if count != width or self.dialect.quote in body:
            count -= "".join(cells).count(gap)
        if count <= width:
            return body + gap * (width - count), ending
        kept, *extra = body.rsplit(gap, count - width)
        if any(cell.strip(' \t"') for cell in extra):
            return body, ending  # a header that starts with a comment sign
        return kept, record[len(kept) :]

    def batches(self, blocks: Iterator[list[str]], done: int) -> Iterator[_Batch]:
        """The lines after the first `done`. Arrow parses while every line is one plain case."""
        for lines in filter(None, blocks):
            text = _for_reading("".join(lines))
            columns = parsed_by_arrow(text, replace(self.dialect, skipped_lines=0))
            if columns is None or len(columns) != len(lines):
                rest = itertools.chain(lines, itertools.chain.from_iterable(blocks))
                yield from self._line_by_line(rest, done)
                return
            bodies = [line.rstrip(_LINE_END) for line in lines]
            endings = [line[len(body) :] for line, body in zip(lines, bodies, strict=True)]
            pieces = list(map(str.__add__, ["", *endings], [*bodies, ""]))
            numbers = range(done + 1, done + 1 + len(lines))
            yield pieces, {at: list(columns.batches(at)) for at in self.columns}, numbers
            done += len(lines)

    def _line_by_line(self, lines: Iterable[str], done: int) -> Iterator[_Batch]:
        def read(rows: list[list[str]]) -> dict[int, list[Cells]]:
            return {at: [from_texts([row[at] for row in rows])] for at in self.columns}

        pieces, scores, numbers, letters = [""], [], [], 0
        for number, text, cells in self._cases(lines, done):
            if cells is None:
                pieces[-1] += text
            else:
                before, after = self._split(text, cells, self._width)
                pieces[-1] += before
                pieces.append(after)
                scores.append(cells)
                numbers.append(number)
            letters += len(text)
            if len(numbers) == _BATCH_LINES or letters > _BLOCK_LETTERS:
                yield pieces, read(scores), numbers
                pieces, scores, numbers, letters = [""], [], [], 0
        yield pieces, read(scores), numbers

    def _cases(self, lines: Iterable[str], done: int) -> Iterator[_Line]:
        taken: list[str] = []

        def for_reading() -> Iterator[str]:
            yield from itertools.repeat("", done)
            for line in lines:
                taken.append(line)
                is_plain = line.isascii() and "\r" not in line and line[-1:] == "\n"
                yield line if is_plain else _for_reading(line).decode()

        def other_lines(first: int, texts: list[str]) -> Iterator[_Line]:
            for number, line in enumerate(texts, first):
                body = line.rstrip(_LINE_END)
                if self._width == 1 and not body.strip(' \t"') and (body or not is_end):
                    yield number, line, [""]  # with no other cell, a gap looks like a blank line
                elif body.strip(f' \t"{self.dialect.separator}'):
                    if self._is_wide_comment(line):
                        self.decider.comments.append(number)
                    yield number, line, None
                elif 0 < body.count(self.separator) == self._width - 1 and self.separator[0] != " ":
                    added = self.separator * len(self.decider.titles)
                    yield number, body + added + line[len(body) :], None
                else:
                    yield number, line, None

        start, is_end = done + 1, False
        for number, last, cells in records(
            for_reading(), replace(self.dialect, skipped_lines=done)
        ):
            if number > start:
                yield from other_lines(start, taken[: number - start])
            yield number, "".join(taken[number - start : last + 1 - start]), cells
            del taken[: last + 1 - start]
            start = last + 1
        is_end = True
        yield from other_lines(start, taken)
