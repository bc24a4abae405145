"""Writes one table in the many ways that people save it."""

import csv
import gzip
import io
import json
from decimal import Decimal

import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq

from rejectcore.io.formats.source import NamedBytes
from rejectcore.io.meaning.choices import Choices
from rejectcore.io.meaning.reader import read_cases


def read(content, **choices):
    data = content.encode() if isinstance(content, str) else content
    return read_cases(NamedBytes("scores.csv", data), Choices(**choices))


def cases(dataset):
    """The labels as 0 and 1, and the main scores, row by row."""
    scores = dataset.scores
    return dataset.is_positive.astype(int).tolist(), scores.tolist()


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    saved = io.BytesIO()
    book.save(saved)
    return saved.getvalue()


def parquet(row_group_size=None, **columns):
    saved = io.BytesIO()
    pq.write_table(pa.table(columns), saved, row_group_size=row_group_size)
    return saved.getvalue()


def arff(labels, scores):
    head = "% Simulated\n@relation scores\n@attribute 'my score' real\n@attribute class {no,yes}\n"
    rows = (f"{s!r},{'yes' if y else 'no'}\n" for y, s in zip(labels, scores, strict=True))
    return f"{head}\n@data\n{''.join(rows)}".encode()


def every_format(labels, scores):
    rows = list(zip(labels, scores, strict=True))
    records = [{"label": label, "score": score} for label, score in rows]
    text = "label,score\n" + "".join(f"{label},{score!r}\n" for label, score in rows)
    return {
        "csv": text.encode(),
        "quoted": "".join(f'"{a}";"{b}"\r\n' for a, b in [("label", "score"), *rows]).encode(),
        "spaces": text.replace(",", "   ").encode(),
        "utf-16": text.replace(",", "\t").encode("utf-16"),
        "gzip": gzip.compress(text.encode(), mtime=0),
        "xlsx": workbook(Scores=[("label", "score"), *rows]),
        "parquet": parquet(label=labels, score=scores),
        "json": json.dumps(records, indent=1).encode(),
        "jsonl": "\n".join(map(json.dumps, records)).encode(),
        "arff": arff(labels, scores),
    }


def random_table(generator, rows):
    """Labels of both classes, and scores of every size with all their digits."""
    labels = generator.permutation(np.arange(rows) % 2).tolist()
    scores = generator.normal(size=rows) * 10.0 ** generator.integers(-9, 4, rows)
    return labels, scores.tolist()


def random_dialect(generator, labels, scores):
    """The table as delimited text, with every habit drawn at random."""

    def one_of(*options):
        return options[generator.integers(len(options))]

    def sometimes():
        return generator.random() < 0.25

    separator = one_of(",", ";", "\t", "|", " ")
    encoding = one_of("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
    mark, minus = one_of(".", ","), one_of("-", "-" if encoding == "cp1252" else "−")
    digits = one_of(repr, repr, "{:.17E}".format, lambda s: f"{Decimal(repr(s)).scaleb(2):f}%")
    classes = one_of(
        *(
            pair.split("/")
            for pair in ("0/1", "-1/+1", "0.0/1.0", "False/True", "no/yes", "ok/fraud")
        )
    )
    has_header = not sometimes()
    header = [one_of("label", "Y_TRUE", "Target", "état"), one_of("score", "PROB", "sortie")]
    rows = [
        [
            one_of(str.lower, str.upper, str.title)(classes[label]).replace(".", mark),
            digits(score).replace(".", mark).replace("-", minus),
        ]
        for label, score in zip(labels, scores, strict=True)
    ]
    if sometimes():
        header, rows = header[::-1], [row[::-1] for row in rows]
    if sometimes() and separator != " ":
        header = [*header, "note"]
        rows = [[*row, f'é{at}, "b"; c\nd' if at % 3 else f"n{at}"] for at, row in enumerate(rows)]
    if sometimes():
        rows = [[str(at + 1), *row] for at, row in enumerate(rows)]
        header = one_of(["id", *header], header, header if separator == " " else ["", *header])
    if sometimes() and separator != " ":
        rows = [[*row, ""] for row in rows]
        header = ["", *header] if len(header) == len(rows[0]) - 2 else header
        header = [*header, ""] if sometimes() else header

    quoting = one_of(csv.QUOTE_MINIMAL, csv.QUOTE_MINIMAL, csv.QUOTE_ALL)
    padding = "" if quoting == csv.QUOTE_ALL else one_of("", "", " ")
    lines = []
    for row in [header] * has_header + rows:
        written = io.StringIO()
        padded = row if separator == " " else [cell + padding for cell in row]
        csv.writer(written, delimiter=separator, quoting=quoting).writerow(padded)
        line = written.getvalue().removesuffix("\r\n")
        lines.append(
            " " * generator.integers(3) + line.replace(" ", "   ") if separator == " " else line
        )
        lines += [one_of("", "  ", separator * (len(row) - 1))] * (generator.random() < 0.05)
    # A title that is cut into as many cells as the table's rows would be a header.
    title = "Simulated scores" + ", for a test" * (has_header or separator != ",")
    above = one_of([], [], [title, ""], ["# seed 7", "# no more"])
    above = [f"sep={separator}", *above] if sometimes() and separator != " " else above
    ending = one_of("\n", "\r\n", "\r")
    data = (ending.join(above + lines) + one_of("", ending, 3 * ending)).encode(encoding)
    return gzip.compress(data) if sometimes() else data
