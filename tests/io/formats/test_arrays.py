import pyarrow as pa
import pytest

from rejectcore.io.formats.arrays import first_bytes, from_cp1252
from rejectcore.io.meaning.classes import encoded

TEXT_TYPES = [pa.string(), pa.large_string()]


@pytest.mark.parametrize("kind", TEXT_TYPES)
@pytest.mark.parametrize("skipped", [0, 1, 3])
def test_first_bytes_of_a_slice_are_those_of_its_own_cells(kind, skipped):
    cells = ["0.5", "#", "é", " a", "拒绝", "1"]
    found = first_bytes(pa.array(cells, kind).slice(skipped))
    assert found.tolist() == [cell.encode()[0] for cell in cells[skipped:]]


@pytest.mark.parametrize("cells", [["1", ""], ["1", None], [1, 0]])
def test_cells_that_are_not_all_text_have_no_first_bytes(cells):
    assert first_bytes(pa.array(cells)) is None


@pytest.mark.parametrize("kind", TEXT_TYPES)
@pytest.mark.parametrize(
    "cells",
    [[*"1001"], [*"yn?y "], ["1", "", "0"], ["1", None, "0"], ["1", "10", "0"], [*"éèé"], []],
)
def test_labels_of_one_letter_are_encoded_like_any_others(kind, cells):
    places, texts = encoded(pa.array(["skipped", *cells], kind).slice(1), most=10)
    assert [texts[place] for place in places] == [cell or "" for cell in cells]
    assert len(texts) == len(set(cells))


def test_every_letter_of_windows_1252_is_decoded_as_python_does():
    letters = bytes(range(256)).decode("cp1252", "ignore")
    texts = ["é", "", letters, "plain", *letters, "5 €", ""]
    cells = pa.array([text.encode("cp1252") for text in texts]).view(pa.string())
    for start in (0, 3):
        assert from_cp1252(cells[start:]).to_pylist() == texts[start:]
