"""What the dashboard keeps of a file between runs."""

import copy
import gc
import weakref

from streamlit.proto.Common_pb2 import FileURLs
from streamlit.runtime.uploaded_file_manager import UploadedFile, UploadedFileRec

import rejectcore.dashboard.upload  # noqa: F401
from rejectcore.dashboard.open_file import OpenFile
from rejectcore.io.formats.source import NamedBytes

TEXT = b"label,score,other,verdict\n0,0.1,3,cat\n1,0.9,1,dog\n0,0.3,x,dog\n"


def opened():
    return OpenFile("id", "a.csv", NamedBytes("a.csv", TEXT))


def test_nothing_is_read_twice_and_an_old_reading_is_released():
    file = opened()
    first, table = weakref.ref(file.reading().cases), file.table
    assert file.reading().cases is first()
    gc.disable()
    try:
        file.choose(direction="lower")
        assert (file.reading().cases.curve.auc, file.table, first()) == (0, table, None)
    finally:
        gc.enable()


def test_a_problem_keeps_what_was_settled_so_that_it_can_be_changed():
    file = opened()
    file.choose(scores=(3,))
    reading = file.reading()
    assert "holds 'x'" in reading.problem
    assert (reading.proposal.label, reading.proposal.classes.names) == (0, ("0", "1"))


def test_a_choice_lets_go_of_those_that_it_contradicts():
    file = opened()
    file.choose(label=1, positive="1", group=4)
    file.choose(label=4)
    assert (file.choices.positive, file.choices.group) == (None, None)
    assert file.reading().questions[0].options == ("cat", "dog")
    file.choose(positive_counts=1, negative_counts=3)
    assert file.choices.label is None
    file.choose(scores=(3,))
    assert (file.choices.positive_counts, file.choices.negative_counts) == (None, None)


def test_streamlits_copy_of_an_upload_shares_its_bytes():
    upload = UploadedFile(UploadedFileRec("id", "a.csv", "text/csv", TEXT), FileURLs())
    twin = copy.deepcopy(upload)
    assert twin.getvalue() is TEXT
    assert (twin.name, twin.file_id, twin.read(5), upload.tell()) == ("a.csv", "id", b"label", 0)


def test_predicted_classes_belong_to_one_score_and_two_noes_do_not_collide():
    file = OpenFile("id", "a.csv", NamedBytes("a.csv", b"y,pred,p,x\n0,0,0.9,1\n1,1,0.8,2.5\n"))
    file.choose(predicted=2, count="none")
    assert file.reading().cases.curve.auc == 1
    file.choose(scores=(4,))
    assert file.choices.predicted is None
    file.choose(predicted="none")
    assert (file.choices.count, file.reading().cases.scores.tolist()) == ("none", [1, 2.5])
