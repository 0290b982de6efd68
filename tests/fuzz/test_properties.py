"""What holds for every footprint, gap, scrubbed text, rename and project key."""

import subprocess

from hypothesis import assume
from hypothesis import strategies as st

from mycelium.adapters.local.moves import last_names
from mycelium.common import limits
from mycelium.common.code import diff, footprint, gaps, lines
from mycelium.common.code.comparison import Edit, is_same_change
from mycelium.common.code.footprint import FileFootprint
from mycelium.common.project_keys import project_key, written_key, written_keys
from tests.fuzz import harness

pytestmark = harness.MARKS

BASE = [f"value_{n} = compute_{n}()" for n in range(12)]


@st.composite
def edits(draw, name):
    """`BASE` with some runs of lines replaced by lines that it does not have."""
    text = [*BASE]
    for at in sorted(draw(st.sets(st.integers(0, len(BASE)), min_size=1, max_size=2)), reverse=True):
        text[at : at + draw(st.integers(0, 2))] = [f"{name}_{at}_{n} = check()" for n in range(draw(st.integers(0, 2)))]
    assume(text != BASE)
    return text


def joined(text):
    return "".join(f"{line}\n" for line in text)


def change(before, after):
    return diff.between("pay.py", joined(before), joined(after))


def touched(before, after):
    return {gap for block in gaps.blocks(change(before, after).with_context(joined(after))) for gap in block.gaps}


def test_a_footprint_is_the_same_in_one_patch_or_several_and_its_reverse_is_that_of_the_way_back():
    def check(middle, after):
        [direct], [back] = (footprint.of_diff([each]) for each in (change(BASE, after), change(after, BASE)))
        [series] = footprint.of_diff([change(BASE, middle), change(middle, after)])
        assert direct[:3] == series[:3] == back.reversed()[:3]
        assert direct.added.isdisjoint(direct.removed)
        assert direct.reworded <= direct.removed
        assert is_same_change([direct], [series])
        assert not is_same_change([direct], [back])
        assert not Edit([direct]).makes([back])

    harness.fuzz(check, edits("tried"), edits("kept"), examples=50)


def test_two_changes_share_a_gap_exactly_if_git_cannot_merge_them_even_from_different_commits(tmp_path):
    def check(ours, theirs, older):
        for name, text in {"ours": ours, "base": BASE, "theirs": theirs}.items():
            (tmp_path / name).write_text(joined(text))
        merged = subprocess.run(
            ["git", "merge-file", "--stdout", "ours", "base", "theirs"], cwd=tmp_path, capture_output=True
        )
        assume(change(BASE, ours).hunks != change(BASE, theirs).hunks)
        removals = [set(BASE) - set(text) for text in (ours, theirs)]
        assume(removals[0].isdisjoint(removals[1]) or merged.returncode)  # git merges a removal that both make.
        head = [f"import older_{n}" for n in range(older)]
        assert bool(touched(BASE, ours) & touched(head + BASE, head + theirs)) == bool(merged.returncode)

    harness.fuzz(check, edits("ours"), edits("theirs"), st.integers(0, 3), examples=50)


def test_requests_carry_every_file_and_what_is_stored_fits():
    hashes = [f"{n:012x}" for n in range(limits.FOOTPRINT_LINES + 1)]
    sets = [frozenset(hashes[:size]) for size in (0, 1, 150, 6_000, len(hashes) - 1, len(hashes))]

    def check(sizes, copies):
        files = [FileFootprint(f"{n}.py", sets[size]) for n, size in enumerate(sizes * copies)]
        batches, stored = list(footprint.in_batches(files)), footprint.for_storing(files)
        assert [file.path for batch in batches for file in batch] == [file.path for file in files]
        assert all(
            len(batch) <= limits.FILES and sum(13 * file.size for file in batch) < limits.BODY_BYTES
            for batch in batches
        )
        assert len(stored) == min(len(files), limits.LIST_ITEMS)
        assert sum(file.hash_count for file in stored) <= limits.ANCHOR_LINES

    harness.fuzz(check, st.lists(st.integers(0, len(sets) - 1), max_size=5), st.sampled_from([1, 30, 400]), examples=30)


def test_nothing_that_leaves_the_machine_depends_on_a_secret():
    forms = ['password = "{}"', "# <private>\nsalary = {}\n# </private>", "url = 'https://bo:{}@db.example/shop'"]

    def check(after, at, form):
        def sent(secret):
            text = [*after[:at], *form.format(secret).split("\n"), *after[at:]]
            whole = change(BASE, text).with_context(joined(text))
            hashed = footprint.of_file(whole, joined(text)), lines.hashes_in("pay.py", joined(text))
            return hashed, gaps.blocks(whole), gaps.content_digest(joined(text))

        assert sent("Tr0ub4dor3xyz") == sent("c0rrectH0rse9")

    harness.fuzz(check, edits("new"), st.integers(0, len(BASE)), st.sampled_from(forms), examples=30)


def test_a_files_last_name_is_where_its_renames_lead():
    def check(moves):
        names, renames = {"a": ["a"], "b": ["b"]}, []  # Each file, with all the names that it has had.
        for file, new in moves:
            if all(had[-1] != new for had in names.values()):
                renames.append((names[file][-1], new))
                names[file].append(new)
        found, in_use = last_names(renames), {had[-1] for had in names.values()}
        assert found.keys() == {old for old, _ in renames} - in_use
        assert all(any(old in had and had[-1] == last for had in names.values()) for old, last in found.items())

    harness.fuzz(check, st.lists(st.tuples(st.sampled_from("ab"), st.sampled_from("abcde"))), examples=50)


def test_every_address_of_a_repository_has_its_key_and_no_key_has_a_password():
    forms = ["https://{login}{host}/{path}", "ssh://{login}{host}:2222/{path}", "git@{host}:{path}", "{host}/{path}"]
    hosts = st.sampled_from(["github.com", "gitlab.com", "git.example.com", "code.acme.example"])
    paths = st.lists(st.text("bcdxyz019_-", min_size=1, max_size=6), min_size=2, max_size=3).map("/".join)

    def check(form, host, path, password, end, case):
        address = case(form.format(login=f"bo:Q{password}@" if password else "", host=host, path=path)) + end
        key = project_key(address)
        assert key == project_key(key) == project_key(written_key(address)) == f"{host}/{path}"
        assert {project_key(each) for each in written_keys(key)} == {key}

    ends, cases = st.sampled_from(["", "/", ".git", ".git/"]), st.sampled_from([str, str.upper])
    harness.fuzz(check, st.sampled_from(forms), hosts, paths, st.text("a1:/@#?%"), ends, cases, examples=100)
