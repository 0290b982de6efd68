"""Inputs that were once misread, or took minutes. A relapse into that would run into the suite's time limit."""

import pytest

from mycelium.adapters.hooks import commands, texts
from mycelium.adapters.importers.notes.vocabulary import Verdict
from mycelium.common.code import diff, footprint
from mycelium.common.scrubbing import REDACTED, scrub
from tests.fuzz.readers import DIFF, hook_input, read_diff, read_hook_input, read_note

HEADER = "--- a/pay.py\n+++ b/pay.py\n"


@pytest.mark.parametrize(
    ("text", "path"),
    [
        ("diff --git a/x b/y\r\nsimilarity index 100%\r\nrename from x\r\nrename to y\r\n", "y"),
        ("diff --git a/x b/y \nsimilarity index 100% \nrename from x \nrename to y \n", "y"),
        ("diff --git a/x  b/x \nnew file mode 100644\nindex 0000000..e69de29\n", "x "),
        ("diff --git old/a b newer/a b\nold mode 100644\nnew mode 100755\n", "a b"),
        ("\r" * 1_000_000 + "x\n" + HEADER, "pay.py"),
        (HEADER + "@@ -0,0 +1 @@\n+total = \0\n", "pay.py"),
        (HEADER + "@@ -0,0 +1 @@\n+" + "total" * 300_000 + "\n", "pay.py"),
    ],
    ids=["CRLF", "padded", "ends in a space", "uneven prefixes", "returns", "binary", "one giant line"],
)
def test_a_diff_that_gives_only_a_path(text, path):
    assert [(file.path, file.hunks) for file in read_diff(text)] == [(path, [])]


@pytest.mark.parametrize(
    "hunk", [f"@@ -{'9' * 5_000} +1 @@\n", "@@ -1,n +1,m @@\n-a\n+b\n", "@@ -1 +1 @@\n-a\n+b\n+c\n"], ids=range(3)
)
def test_a_hunk_with_wrong_numbers_is_refused_by_its_line(hunk):
    assert str(read_diff(HEADER + hunk)).startswith(("Line 3 starts a hunk", "Line 6 does not fit"))


def test_a_mails_signature_may_follow_a_hunk_but_hunks_may_not_overlap():
    [file] = read_diff(HEADER + "@@ -1 +1 @@\n-a\n+b\n-- \n2.39.5\n")
    assert file.gives("b\n")
    assert not file._replace(hunks=file.hunks * 2).gives("b\n")
    assert len(read_diff(DIFF)) == 3


def test_a_long_file_with_every_other_line_changed():
    before, after = ("".join(f"keep_{n}()\n{name}_{n}()\n" for n in range(25_000)) for name in ("old", "new"))
    change = diff.between("pay.py", before, after)
    assert change.gives(after)
    assert change.reversed().gives(before)


def test_lines_that_count_as_replaced_leave_the_footprint_as_it_is(monkeypatch):
    before, after = ("".join(f"keep_{n}()\n{name}_{n}()\n" for n in range(20)) for name in ("old", "new"))
    exact = footprint.of_file(diff.between("pay.py", before, after))
    monkeypatch.setattr("mycelium.common.code.matching._MOST_STEPS", 0)
    assert footprint.of_file(diff.between("pay.py", before, after))[:4] == exact[:4]


def test_a_private_key_with_many_headers_and_no_body():
    assert scrub("-----BEGIN RSA PRIVATE KEY-----" + " Version: 1 " * 50 + "\nIt ends.") == f"{REDACTED}\nIt ends."


@pytest.mark.parametrize(
    "start",
    [
        "git" + " --no-pager" * 60 + " commit",
        "timeout" + " -k" * 90 + " x",
        "cat <<A\nmake\nA\n" + "cat <<a\n" * 100_000,
    ],
    ids=["options of git", "options of timeout", "here-documents"],
)
def test_a_command_line_with_many_false_starts(start):
    assert commands.only_reads(start) is start.startswith("cat")
    assert commands.check_name(f"make test; {start}") == "make test"


def test_a_hook_scrubs_only_the_part_of_a_huge_text_that_it_uses_but_keeps_a_private_span_private(monkeypatch):
    lengths, log = [], "Compiling one more file\n" * 50_000
    assert "salary" not in texts.error_in(f"<private>\n{log}KeyError: salary") + texts.task_in(
        f"<private>salary of\n{log}</private>"
    )
    monkeypatch.setattr("mycelium.common.scrubbing.scrub", lambda text: lengths.append(len(text)) or scrub(text))
    assert texts.error_in(f"{log}KeyError: total") == "KeyError: total"
    assert texts.task_in(f"Fix the build\n{log}").startswith("Fix the build")
    assert max(lengths) < len(log) / 4


def test_a_reply_that_looks_like_deeply_nested_json():
    found, *_ = read_hook_input(hook_input("PostToolUse", tool_name="inbox", tool_output="[" * 5_000))
    assert found["reply"] == "[" * 5_000


SLOW_PARTS = {
    "heading": "# A" + " " * 500_000 + "b",
    "title": "# " + "yyyyy " * 60 + "and more",
    "quoted lines": "# A\n" + ">\n" * 30_000,
    "placeholder": "# A\n<" + "a " * 200_000,
    "date": "# Title\nDate: " + "{}" * 990 + "x",
    "row": "# A\n" + "<tr" * 100_000,
    "label": "# A\n## Status\n" + "\n" * 1_900 + "> " * 500 + "_" * 1_000 + "\n\nRejected",
}


@pytest.mark.parametrize("part", SLOW_PARTS)
def test_a_note_with_many_false_starts(part):
    *_, standing, _, _, _, _ = read_note(f"{SLOW_PARTS[part]}\n\n## Status\nRejected\n## Decision\nUse a queue.")
    assert standing.verdict is Verdict.REJECTED


@pytest.mark.parametrize("escape", ["\\ud800", "\\e[31m", "\\0", "\\UFFFFFFFF"])
def test_an_escape_in_front_matter_gives_no_control_character(escape):
    title, *_ = read_note(f'---\ntitle: "Queues{escape}"\n---\nUse one.')
    assert title in ("Queues", "Queues\\UFFFFFFFF")


@pytest.mark.parametrize("entry", ["a = " + "9" * 5_000, "a." * 100_000 + "a = 1"], ids=["number", "key"])
def test_toml_that_python_cannot_read_is_refused(entry):
    assert read_note(f"+++\n{entry}\n+++\nUse a queue.").startswith("Its TOML front matter")
