import gzip
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

import hmmc
from hmmc.text.files import numbered_lines, read_lines, stream_blocks


def lines_in(content, encoding="utf-8-sig", n_bytes=5):
    stream = io.BufferedReader(io.BytesIO(content))
    blocks = stream_blocks(stream, "in.txt", encoding, n_bytes)
    return [line for block in blocks for line in numbered_lines(block)]


@given(
    st.lists(st.text("a 中😀\x0c\x85\u2028")),
    st.sampled_from(["\n", "\r\n", "\r", "\r\r\n"]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "gb18030"]),
    st.sampled_from([bytes, gzip.compress]),
    st.integers(1, 20),
)
def test_lines_come_back_however_they_were_saved(lines, line_end, encoding, pack, n_bytes):
    content = pack("".join(line + line_end for line in lines).encode(encoding))
    assert lines_in(content, encoding, n_bytes) == list(enumerate(lines, 1))


def test_the_last_line_needs_no_end_and_joined_files_lose_their_marks():
    assert lines_in("\ufeffa\n\ufeffb".encode(), "utf-8", 100) == [(1, "a"), (2, "b")]


@pytest.mark.parametrize("n_bytes", [1, 4, 100])
def test_a_wrong_encoding_names_the_file_the_line_and_the_remedy(n_bytes):
    with pytest.raises(hmmc.InputError, match=r"in\.txt, line 3: .* --encoding gb18030"):
        lines_in("a\r\nb\r\n中文\r\n".encode("gbk"), n_bytes=n_bytes)


@pytest.mark.parametrize(
    ("content", "encoding", "message"),
    [
        ("中文".encode("utf-16"), "utf-8-sig", "--encoding utf-16"),
        ("中\n".encode(), "gb18030", "--encoding utf-8"),
        ("a\n中".encode()[:-1], "utf-8", "line 2"),
        (b"a\n", "utf-16", "not utf-16"),
        (gzip.compress(b"some text\n")[:-9], "utf-8", "damaged gzip"),
        (b"\x1f\x8b not gzip at all", "utf-8", "damaged gzip"),
        (b"", "utf-9", "no text encoding"),
        (b"", "hex", "no text encoding"),
    ],
)
def test_unreadable_input_is_refused(content, encoding, message):
    with pytest.raises(hmmc.InputError, match=message):
        lines_in(content, encoding)


def test_a_number_is_not_taken_for_a_file_descriptor():
    with pytest.raises(hmmc.InputTypeError, match="path"):
        next(read_lines(0))
