"""Strategies that several targets share."""

from hypothesis import strategies as st

ODD = [
    "\0",
    "\r",
    "\n",
    "\x0c",
    "\x1b[0m",
    "\x85",
    "\xa0",
    "\u2028",
    "\ufeff",
    "İ",
    "²",
    "٣",
    "😀",
    "9" * 5_000,
    '"',
    "\\",
]


@st.composite
def damaged(draw, sample, words=()):
    """The sample with a few of its lines or characters dropped, repeated, moved or replaced."""
    text = sample
    for _ in range(draw(st.integers(1, 4))):
        pieces = text.splitlines(keepends=True) if draw(st.booleans()) else list(text)
        first, source = (draw(st.integers(0, len(pieces))) for _ in range(2))
        other = st.sampled_from([*ODD, *words]) | st.text(max_size=3)
        new = draw(st.sampled_from(["", "".join(pieces[source : source + 3])]) | other)
        pieces[first : first + draw(st.sampled_from([0, 1, 2, len(pieces)]))] = [new]
        text = "".join(pieces)
    return text


def saved_forms(text):
    """The bytes that editors and shells on other systems save for a text."""
    windows = text.replace("\n", "\r\n")
    return [windows.encode(), text.encode("utf-8-sig"), windows.encode("utf-8-sig"), windows.encode("utf-16")]
