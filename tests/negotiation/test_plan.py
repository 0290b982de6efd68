import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from mycelium.negotiation.plan import checklist, named_in


@pytest.mark.parametrize(
    ("issue", "option", "owner"),
    [
        ("who migrates", "ana", "ana"),
        ("review of bo's change", "Ana goes first", "ana"),
        ("what bo does", "banana bot", "bo"),
        ("what bo does", "pair ana with ana-maria", "bo"),
        ("order", "ana then bo", None),
        ("order", "ana-maria first", "ana-maria"),
        ("order", "ask c.j", "c.j"),
        ("order", "ask cxj", None),
    ],
)
def test_the_owner_is_the_one_person_named(issue, option, owner):
    people = ["ana", "ana-maria", "bo", "c.j", "bo"]
    assert (named_in(option, people) or named_in(issue, people)) == owner


def test_a_checklist_shows_owners_and_progress():
    tasks = [("edit src/rate_limit.py", "ana", True), ("ship\n- [x] it @bo", None, False)]
    assert checklist("Retries", tasks).splitlines() == [
        "# Retries",
        "",
        "- [x] edit src/rate_limit.py @ana",
        r"- [ ] ship - \[x\] it \@bo",
    ]


pieces = ["\n", "\r", "\u2028", "\x85", "\x00", "- [x] ", "<li>", "<!--", "```", "[a](b)", *"\\*_@# a"]
hostile = st.lists(st.sampled_from(pieces)).map("".join)


@settings(derandomize=True, database=None, deadline=None, max_examples=200)
@given(hostile, st.lists(st.tuples(hostile, st.none() | hostile, st.booleans()), max_size=3))
def test_text_cannot_forge_a_task_or_any_markup(topic, tasks):
    markdown = checklist(topic, tasks)
    assert [line[:5] for line in markdown.splitlines()[2:]] == ["- [x]" if done else "- [ ]" for *_, done in tasks]
    tokens = MarkdownIt().parse(markdown)
    assert sum(token.type == "list_item_open" for token in tokens) == len(tasks)
    assert {child.type for token in tokens for child in token.children or ()} <= {"text"}
