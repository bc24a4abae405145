"""A folder of Parquet files gives all of its rows, or says why it cannot."""

import pytest

from rejectcore import InputError
from rejectcore.io.formats.opening import read_table
from rejectcore.io.meaning.reader import read_cases
from tests.io.files import cases, parquet

PART = parquet(label=[0, 1], score=[0.1, 0.9])


def write(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    return folder


@pytest.mark.parametrize("stray", ["desktop.ini", "Thumbs.db", ".DS_Store", "_SUCCESS"])
def test_a_file_of_the_system_changes_nothing(tmp_path, stray):
    dataset = read_cases(write(tmp_path, {"a.parquet": PART, stray: b"[.ShellClassInfo]"}))
    assert (cases(dataset), dataset.notices) == (([0, 1], [0.1, 0.9]), ())


def test_any_other_file_is_left_out_by_name(tmp_path):
    dataset = read_cases(write(tmp_path, {"a.parquet": PART, "more.csv": b"label,score\n0,1"}))
    assert cases(dataset) == ([0, 1], [0.1, 0.9])
    assert dataset.notices == ("Left out what is not Parquet in the folder: 'more.csv'.",)


@pytest.mark.parametrize("ending", [".parquet", ""])
@pytest.mark.parametrize("broken", [b"", PART[:-20], bytes(50) + PART[50:]], ids=len)
def test_a_damaged_part_is_never_left_out(tmp_path, ending, broken):
    with pytest.raises(InputError, match=r"is not Parquet|cut off or damaged"):
        read_cases(write(tmp_path, {f"a{ending}": PART, f"b{ending}": broken}))


@pytest.mark.parametrize(
    ("title", "written", "cells"),
    [
        ("site", ["007", "7"], ["007", "7"]),
        ("_site", ["1", "2"], [1, 2]),
        ("site", ["__HIVE_DEFAULT_PARTITION__", "a%2Fb"], [None, "a/b"]),
        ("site", ["__HIVE_DEFAULT_PARTITION__"], [None]),
        ("the%20site", ["100%", "é"], ["100%", "é"]),
    ],
)
def test_partitions_keep_their_values(tmp_path, title, written, cells):
    table = read_table(write(tmp_path, {f"{title}={each}/a.parquet": PART for each in written}))
    assert table.titles == ("label", "score", title.replace("%20", " "))
    assert [batch[0].as_py() for batch in table.batches(2)] == cells


def test_parts_with_different_partitions_are_refused(tmp_path):
    with pytest.raises(InputError, match="have different columns"):
        read_table(write(tmp_path, {"site=1/a.parquet": PART, "b.parquet": PART}))
