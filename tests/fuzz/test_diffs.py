"""The parser of diffs agrees with git, on what git writes and on what has been damaged since."""

import os
import subprocess

import pytest
from hypothesis import assume
from hypothesis import strategies as st

from mycelium.adapters.local.text import decode_diff
from mycelium.common.code import diff
from tests.fuzz import harness
from tests.fuzz.inputs import damaged, saved_forms
from tests.fuzz.readers import DIFF, read_diff

pytestmark = harness.MARKS

NAMES = [
    "pay.py",
    "a/pay.py",
    "b/a/x.c",
    "a b/c b/d.sql",
    "café.md",
    'say "hi"',
    "tab\there",
    "back\\slash",
    "end ",
    "-",
]
LINES = [
    *(f"total_{n} = price({n})".encode() for n in range(6)),
    *(b"", b" ", b"-- a/x", b"++ b/x", b"diff --git a/x b/x", b"@@ -1 +1 @@", b"\\ No newline", b"rename to y"),
    *(b"windows\r", b"old\rmac", b"page\x0cbreak", "na\u2028ïve".encode(), b"latin \xe9", b"\0"),
]
STYLES = [
    ["diff"],
    ["diff", "--unified=0"],
    ["diff", "--binary", "--stat", "--patch"],
    ["diff", "--text"],
    ["diff", "--color"],
    ["diff", "--no-prefix"],
    ["diff", "--src-prefix=old/", "--dst-prefix=newer/"],
    ["diff", "--no-renames", "--function-context"],
    ["diff", "--find-copies-harder"],
    ["-c", "core.quotePath=false", "-c", "diff.suppressBlankEmpty=true", "diff"],
    ["log", "--patch"],
    ["format-patch", "--stdout"],
]
contents = st.builds(
    lambda lines, end: b"\n".join(lines) + end, st.lists(st.sampled_from(LINES)), st.sampled_from([b"", b"\n"])
)


@st.composite
def changes(draw):
    before = draw(st.dictionaries(st.sampled_from(NAMES), contents, max_size=4))
    after = draw(st.dictionaries(st.sampled_from(NAMES), contents, max_size=2))
    for name, content in before.items():
        lines = content.split(b"\n")
        for _ in range(draw(st.integers(0, 3))):
            at = draw(st.integers(0, len(lines)))
            lines[at : at + draw(st.integers(0, 2))] = draw(st.lists(st.sampled_from(LINES), max_size=2))
        if new_name := draw(st.sampled_from([name, None]) | st.sampled_from(NAMES)):
            after[new_name] = b"\n".join(lines)
    return before, after


@pytest.fixture
def git(tmp_path):
    def git(*words, input=b"", check=True):
        environment = {"PATH": os.defpath, "HOME": str(tmp_path), "GIT_CONFIG_NOSYSTEM": "1"}
        ran = subprocess.run(
            ["git", *words], cwd=tmp_path, env=environment, input=input, capture_output=True, check=check
        )
        return None if ran.returncode else ran.stdout

    git("init", "--bare")
    return git


def commits(*trees):
    """Input for `git fast-import`."""
    text = b"reset refs/heads/work\n"
    for tree in trees:
        text += b"commit refs/heads/work\ncommitter A <a@example.com> 1 +0000\ndata 4\nWork\ndeleteall\n"
        text += b"".join(
            b"M 644 inline %s\ndata %d\n%s\n" % (name.encode(), len(own), own) for name, own in tree.items()
        )
    return text


def counted(numstat):
    """The (path, added, removed) of each file in the output of `--numstat -z`."""
    fields = iter(numstat.decode(errors="replace").split("\0")[:-1])
    for field in fields:
        added, removed, path = field.replace("-\t-\t", "0\t0\t", field.startswith("-")).split("\t", 2)
        yield path or [next(fields), next(fields)][1], int(added), int(removed)


def counts(files):
    return [(file.path, *(sum(len(hunk.side(sign)) for hunk in file.hunks) for sign in "+-")) for file in files]


def lines_in(content):
    return [line.rstrip("\r") for line in diff.lines_of(content.decode(errors="replace"))]


def test_what_git_writes_is_read_as_git_means_it(git):
    def check(change, style):
        before, after = ({"unchanged": b"kept\n"} | tree for tree in change)
        assume(before != after)
        git("fast-import", "--force", input=commits(before, after))
        files = diff.parse(decode_diff(git(*style, "work~..work")))
        finding = [word for word in style if word in ("--no-renames", "--find-copies-harder")]
        wanted = list(counted(git("diff", "--numstat", "-z", *finding, "work~..work")))
        if "--text" in style:  # The hunks may not reach the zero byte that makes the file binary.
            assert [file.path for file in files] == [path for path, *_ in wanted]
            assert not any("\0" in line for file in files for hunk in file.hunks for line in hunk.lines)
            return
        assert counts(files) == wanted
        for file in files:
            assert file.reversed().reversed() == file
            if file.hunks and "--find-copies-harder" not in style:
                old, new = lines_in(before.get(file.former_path or file.path, b"")), lines_in(after.get(file.path, b""))
                text = "".join(f"{line}\n" for line in new)
                assert file.gives(text)
                [whole] = file.with_context(text).hunks
                assert [line[1:] for line in whole.lines if line[0] != "+"] == old

    harness.fuzz(check, changes(), st.sampled_from(STYLES), examples=15)


def test_a_damaged_diff_is_refused_or_counted_as_git_apply_counts_it(git):
    def check(text):
        files = read_diff(decode_diff(text.encode()))
        if isinstance(files, diff.BadDiff) or not files:
            return
        if text.isascii() and text.replace("\n", "").isprintable():
            for form in saved_forms(text):
                assert diff.parse(decode_diff(form)) == files
            if (numstat := git("apply", "--numstat", "-z", input=text.encode(), check=False)) is not None:
                ours, theirs = (
                    [sum(row[n] for row in rows) for n in (1, 2)] for rows in (counts(files), [*counted(numstat)])
                )
                assert ours == theirs

    words = ["@@ -1 +1 @@\n", "@@ -0,0 +0,0 @@\n", "--- /dev/null\n", "+++ /dev/null\n", "+", "-", "/", "0", "\t"]
    harness.fuzz(check, damaged(DIFF, words), examples=25)
