"""Files as editors save them."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mycelium.adapters.errors import Unreadable
from mycelium.adapters.sync import markdown

TEXT = "# Café\n\nUse cursors.\n"
LINES = ["---", "...", "", " ", "mycelium:", "  version: 9", "tags: [a]", "- x", "{", "# é", "a: |", "\ufeff", "b: *x"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_encodings_and_line_endings_read_alike(encoding, ending):
    for source in (TEXT, TEXT.strip(), markdown.write(TEXT, {"version": 1}).decode()):
        assert markdown.read(source.replace("\n", ending).encode(encoding)).text == TEXT


def test_what_is_not_text_is_refused_with_its_cause():
    with pytest.raises(Unreadable, match="Line 1 is not UTF-8"):
        markdown.read(TEXT.encode("cp1252"))
    with pytest.raises(Unreadable, match="NUL"):
        markdown.read(b"PK\x03\x04\0\0\0\0")


def test_the_writers_own_front_matter_shares_one_block_with_ours():
    written = markdown.write("---\ntags: [api]\n---\nText", {"version": 2})
    assert written == b"---\ntags: [api]\nmycelium:\n  version: 2\n---\nText\n"


def test_a_damaged_stamp_costs_no_text():
    assert markdown.read(b"---\nmycelium: {oops\n---\nText") == markdown.Document("Text\n", {})


@settings(derandomize=True, database=None, deadline=None, max_examples=400)
@given(st.sampled_from(["", "---\n"]), st.lists(st.sampled_from(LINES), max_size=8).map("\n".join))
def test_any_note_comes_back_as_it_went(opening, rest):
    document = markdown.read(markdown.write(opening + rest, {"version": 3}))
    assert document == markdown.Document(markdown.tidy(opening + rest), {"version": "3"})
