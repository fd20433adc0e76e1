"""What follows a tar archive's last member."""

import gzip
import random
import tarfile
from pathlib import Path

import pytest
from support.archives import tarred
from support.looking import held, look, member
from support.small_pdfs import text_pdf

PADDED = (Path(__file__).parents[1] / "fixtures" / "harm" / "padding.tar").read_bytes()
RECORD = tarfile.RECORDSIZE
NOISE = random.Random(1).randbytes(3 * RECORD)


def notes(count, first=0):
    """Each takes two blocks."""
    return tarred(*((f"{number}.txt", b"Note %d" % number) for number in range(first, first + count)))


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_the_last_record_may_be_filled_with_anything(pack):
    for data in (PADDED, PADDED[:2048] + NOISE[: RECORD - 2048]):
        result = look(pack(data))
        assert (result.verdict, held(result)) == ("SKIP", {"a.txt": "SKIP"})


def test_headers_that_are_left_from_the_record_before_are_no_members():
    data, end = notes(12), 13 * 1024
    result = look(data[:end] + data[end - RECORD : RECORD])
    assert (result.verdict, len(result.members)) == ("SKIP", 12)


@pytest.mark.parametrize("length", [2048, RECORD], ids=["no padding", "whole record"])
def test_joined_archives_are_all_read(length):
    data = notes(1)[:length] + notes(1, first=1)[:length] + tarred(("a.pdf", text_pdf()))
    assert held(look(data)) == {"0.txt": "SKIP", "1.txt": "SKIP", "a.pdf": "SKIP"}
    assert member(data, "a.pdf") == text_pdf()


@pytest.mark.parametrize(
    ("rest", "verdict"), [(NOISE, "UNSUPPORTED"), (text_pdf(), "SKIP")], ids=["noise", "pdf"]
)
def test_more_than_padding_is_read_or_named(rest, verdict):
    assert held(look(notes(1) + rest)) == {"0.txt": "SKIP", "after-archive": verdict}


def test_zeros_over_members_do_not_pass_for_the_end():
    data = notes(4)
    found = held(look(data[:1024] + bytes(2048) + data[3072:]))
    assert found == {"0.txt": "SKIP", "3.txt": "SKIP", "lost-part": "CORRUPT"}
    data = tarred(("a.txt", b"Note"), ("b.pdf", text_pdf()))
    assert held(look(data[:1024] + bytes(1024) + data[2048:]))["lost-part"] == "CORRUPT"


def test_a_tar_from_before_posix_is_not_taken_for_its_first_pdf():
    data = bytearray(tarred(("a.pdf", text_pdf())))
    data[257:265], data[148:156] = bytes(8), b" " * 8
    data[148:155] = b"%06o\0" % sum(data[:512])
    assert held(look(bytes(data))) == {"a.pdf": "SKIP"}
