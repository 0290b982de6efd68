"""A note is read or refused with a reason, and the same however its file was saved."""

import re

from hypothesis import strategies as st

from mycelium.adapters.importers.notes.vocabulary import Verdict
from tests.fuzz import harness
from tests.fuzz.inputs import damaged, saved_forms
from tests.fuzz.readers import NOTE, read_note
from tests.importers.test_note_status import ADVISED, FAILED, PLACES, UNDECIDED

pytestmark = harness.MARKS

WORDS = [
    *(
        "---\n",
        "+++\n",
        "```\n",
        "# ",
        "## Status\n",
        "| ",
        "|---|\n",
        "<!--",
        "-->",
        "<tr>",
        "</tr>",
        "~~",
        "**",
        "[x] ",
    ),
    *("&a ", "*a", "!!binary ", "? ", "[", "{", '"\\ud800"', '"\\U99999999"', "= ", "0000-00-00", "](", ".md", "%00"),
    *("Superseded by ", "Rejected", " → ", "<private>", "</private>"),
]
notes = st.sampled_from([*FAILED, *ADVISED, *UNDECIDED]) | st.just(NOTE)


def test_a_damaged_note_reads_the_same_with_crlf_a_byte_order_mark_or_utf_16():
    read_note(NOTE)  # The secret scanner starts on first use.

    def check(text):
        found = read_note(text)
        if not isinstance(found, str):
            title, problem, solution, *_ = found
            assert not re.search(r"[\0-\x08\x0b-\x1f\ud800-\udfff]", title + problem + solution)
        if not re.search(r"[\0-\t\x0b-\x1f\ufeff]", text):
            assert [read_note(form) for form in saved_forms(text)] == [found] * 4

    harness.fuzz(check, notes.flatmap(lambda note: damaged(note, WORDS)), examples=40)


def test_a_status_is_read_in_any_place_whatever_prose_follows_and_however_lines_end():
    verdicts = {"Accepted": Verdict.ACCEPTED, "Rejected": Verdict.REJECTED, "Deprecated": Verdict.DEPRECATED}
    words = st.sampled_from(
        ["the", "queue", "rejected", "accepted", "draft", "uploads", "status", "2020-01-02", "(", ","]
    )

    def check(place, word, case, prose, end):
        text = place.replace("@@", case(word)).replace("slow to make.", f"slow, as {' '.join(prose)}.")
        *_, standing, _, _, _, _ = read_note(text.replace("\n", end))
        assert (standing.verdict or Verdict.ACCEPTED) is verdicts[word]

    choices = PLACES, list(verdicts), [str, str.lower, str.upper]
    ends = st.sampled_from(["\n", "\r\n", "\r", " \n", "  \n", "\t\n"])
    harness.fuzz(check, *map(st.sampled_from, choices), st.lists(words), ends, examples=40)
