"""Whether a note is advised, warned of or left out, however its status is written."""

import shutil

import pytest

from tests.importers.repositories import Repository

BODY = "## Context\n\nThumbnails are slow to make.\n\n## Decision\n\nRender them in the browser.\n"


def headed(status):
    return f"# Thumbnails\n\n## Status\n\n{status}\n\n{BODY}"


def opened(text):
    return f"# Thumbnails\n\n{text}\n\n{BODY}"


PLACES = [
    *map(
        opened,
        [
            "## Status: @@",
            "## 1. Status\n@@",
            "## 📌 Decision status\n\n**@@**",
            "## Status - @@",
            "## Status\n### @@",
            "Status\n------\n@@",
            "## Metadata\n\n- Owner: cy\n- **Status**: @@",
            "## Metadata\n\n| Field | Value |\n|---|---|\n| **Status** | `@@` |",
            "## Status\n\n| Status | Date |\n|---|---|\n| Proposed | 2020-01-02 |\n| @@ | 2020-03-04 |",
            "| Status | @@ |\n|---|---|\n| Date | 2020-01-02 |",
            "| Status | Date |\n|---|---|\n| @@ | 2020-01-02 |",
            "| Date | Author | Status |\n|:--|:--|:--|\n| 2020-01-02 | cy | @@ |",
            "Date | Status\n--- | ---\n2020-01-02 | @@",
            "<table>\n<tr><th>Status</th><td>@@</td></tr>\n</table>",
            "<table>\n<tr>\n<th>Owner</th>\n<th>Status</th>\n</tr>\n<tr>\n<td>cy</td>\n<td>@@</td>\n</tr>\n</table>",
            "**Date:** 2020-01-02 | **Status:** @@ | **Review:** 2030-01-01",
            "* Status: 🔵 @@ <!-- optional -->",
            "> **Status: :label: @@**",
            "_Status_ — @@",
            "**Status**\n\n@@",
            "Status\n: @@",
            "State: @@",
            "## Status and related records\n@@. See the next one.",
            "## Contents\n- Context\n## Key facts\nStatus: @@",
            "Status: @@\n---",
            "![Status](https://img.shields.io/badge/status-@@-blue)",
            "Status: ![](https://img.shields.io/badge/ADR-@@-blue.svg)",
            "```\nPEP: 12\nAuthor: cy\nStatus: @@\n```",
            "## Status\n- [ ] Draft\n- [x] @@\n- [ ] Superseded",
            "Status: ~~Deprecated~~ @@",
            "Status: Proposed → @@",
            "## Status\nThis proposal was @@ on 4 March 2020.",
        ],
    ),
    f"---\nstatus: '@@'\n---\n# Thumbnails\n{BODY}",
    f"---\ntitle: Thumbnails\nmetadata:\n  status: [@@]\n---\n{BODY}",
    f'+++\ntitle = "Thumbnails"\ndate = 2020-01-02\nstatus = "@@"\n+++\n{BODY}',
    f'+++\ntitle = "Thumbnails"\n[extra]\nstatus = "@@"\n+++\n{BODY}',
    f"Title: Thumbnails\nStatus: @@\n\n{BODY}",
    f"## ADR-4: Thumbnails\nStatus: @@\n\n{BODY}",
    f"# Thumbnails\n{BODY}\n## Status\n@@",
    f"# Thumbnails\n{BODY}\n### Status\n@@",
    f"# Thumbnails\n{BODY}\n---\n\n**Status:** @@",
    f"# Thumbnails\n{BODY}\n## Related records\nNone.\n\n---\n**Status:** @@",
    f"# Thumbnails\n{BODY}\n## Considered options\n- A farm\n- A CDN\n### Status\n@@",
    f"# ADR 4\n## Thumbnail options\nStatus: @@\n\n{BODY}",
    f"# ADR 4\n## Alternative thumbnails\n### Status\n@@\n{BODY.replace('## ', '### ')}",
]
FAILED = [
    *(place.replace("@@", "Rejected") for place in PLACES),
    *map(headed, ["Declined", "Abandoned in 2021", "Not accepted", "Won't do", "Withdrawn by its author", "❌"]),
    *map(headed, ["Considered and rejected", "We decided against it.", "Accepted, later reverted", "Accepted: no"]),
    *map(headed, ["Abgelehnt", "Rejeté", "Rechazada", "No aceptado", "Отклонено", "却下", "已拒绝", "거부됨"]),
    *map(headed, ["Proposal rejected", "Accepted (deprecated since May)", "Proposed | Accepted | **Rejected**"]),
    headed("Accepted\n\nThis approach was eventually abandoned."),
    headed("Accepted, superseded by ADR 99, and kept for history only."),
    headed("Superseded by ADR 99, in part because of its cost"),
    *map(headed, ["Superseded by ADR-99 (Serve WebP only)", "Superseded by ADR-99: Use a CDN only for big ones"]),
    *map(headed, ["Decided: rejected", "Proposed\n\nRejected: too costly", "Rejected partly because of its cost"]),
    headed("Accepted\n\nSuperseded by ADR-99: Use a CDN for the thumbnails"),
    opened("| Team | Status |\n|---|---|\n| media | Rejected |"),
    opened("Status: Accepted\n\n## Update\nThis decision was reversed in 2022."),
    opened("## Statut\nRefusée"),
    opened("ステータス：不採用"),
    opened("Status: Accepted\n\n> [!WARNING]\n> This decision has been reversed."),
    opened('!!! danger "Rejected"'),
    f"# Thumbnails\n{BODY}\n## Related records\nNone.\n\n---\nStatus: Rejected".replace("\n", " \n"),
    *map(headed, ["Superseded (for reference only)", "Rejected (Linux only)", "Deprecated (security fixes only)"]),
    f"# [REJECTED] Thumbnails\n{BODY}",
    f"# ADR 4: Thumbnails (withdrawn)\nStatus: Accepted\n{BODY}",
    "# Thumbnails\n## Context\nThey are slow.\n## Decision\nRejected. Browsers are too slow.",
]
ADVISED = [
    *(place.replace("@@", "Accepted") for place in PLACES),
    *map(headed, ["Accepted (option B rejected)", "Accepted\n\nRejected: a render farm", "Angenommen", "承認済み"]),
    *map(headed, ["Originally rejected, now accepted", "- 2019-01-02: Rejected\n- 2020-03-04: Accepted"]),
    *map(headed, ["Accepted. ADR 98 is deprecated.", "Accepted, not yet implemented", "Partly superseded"]),
    *map(headed, ["Accepted. Varnish was considered and rejected.", "Accepted\n\nSuperseded by: none"]),
    opened("Status: Accepted\n\n> Decision §4 is obsolete."),
    opened("Rejected uploads have no thumbnail.\n\n```yaml\nstatus: rejected\n```"),
    opened("| ADR | Status |\n|---|---|\n| 1 | Rejected |\n| 2 | Accepted |"),
    f"# Thumbnails of rejected uploads\n{BODY}",
    f"{headed('Accepted')}\n## Options\n### A render farm\n#### Status\nRejected\n### A CDN\nStatus: Rejected",
    f"# Thumbnails\n{BODY}\n## Alternatives considered\n### A render farm (rejected)\n**Status:** Rejected",
    f"# Thumbnails\n{BODY}\n### A render farm\nStatus: rejected",
    *(
        f"# Thumbnails\n{BODY}".replace("## Decision", f"{option}Status: rejected\n\n## Decision")
        for option in ("## A render farm\n", "- A render farm\n  - ", "**Option A: a render farm**\n")
    ),
    *map(headed, ["Superseded by ADR-99 (Formats only)", "Superseded by ADR-99 (Section 2 only)"]),
    *map(headed, ["Superseded by ADR-99 (Job runner only)", "Superseded (Job runner only)", "Accepted (Web app only)"]),
    *map(headed, ["Accepted, implementation pending", "Accepted pending review → Accepted", "Accepted, now in review"]),
]
UNDECIDED = [
    *(place.replace("@@", "Proposed") for place in PLACES),
    *map(headed, ["On hold", "Pending", "Not yet accepted", "Under review", "Deferred", "Accepted → on hold", "TBD"]),
    *map(headed, ["Final draft", "Entwurf", "承認待ち"]),
    *map(
        headed, ["Accepted pending review", "Accepted (pending security review)", "Approved, subject to sign-off by Bo"]
    ),
    *map(headed, ["**Accepted** on 2020-01-02, awaiting approval", "Accepted - final vote pending"]),
]
UNCLEAR = list(map(headed, ["Ask Bo", "Proposed | Accepted | Rejected", "~~Accepted~~", "[ ] Accepted [ ] Rejected"]))


def put(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def stored(admin):
    nodes = admin.json("memory", "list", "--first", 300)["nodes"]
    return {each["source"]["name"].partition(" in ")[0]: each for each in nodes}


def statuses(admin):
    return {name: each["status"] for name, each in stored(admin).items()}


def test_a_status_is_read_wherever_and_however_it_is_written(admin, tmp_path):
    groups = {"FAILED": FAILED, "CLAIMED": ADVISED, None: UNDECIDED + UNCLEAR}
    wanted = {text: status for status, texts in groups.items() for text in texts}
    files = {f"{number}.md": text for number, text in enumerate(wanted, 100)}

    result = admin.json("import", "notes", "--yes", put(tmp_path / "adr", files))

    found = statuses(admin)
    assert [(text, found.get(name)) for name, text in files.items() if found.get(name) != wanted[text]] == []
    assert [files[each["where"]] for each in result["problems"] if "is not clear," in each["message"]] == UNCLEAR
    assert result["leftOut"] == {"undecided": len(UNDECIDED), "unclear": len(UNCLEAR)}


def test_a_folder_or_a_name_may_say_it_but_an_incidents_status_is_not_a_decisions(admin, tmp_path):
    outage = "# Uploads failed\nStatus: {}\n\n## Resolution\nFreed the disk."
    failed = {
        "adr/rejected/1.md": headed("Proposed"),
        "adr/0002-thumbnails-rejected.md": opened(""),
        "keps/3-thumbnails/README.md": opened(""),
        "runbooks/old.md": "# DiskFull [Deprecated]\n\nIgnore it.",
    }
    advised = {f"incidents/{each}.md": outage.format(each) for each in ("Resolved", "Open", "Closed", "Rolled back")}
    advised["runbooks/card.md"] = "# Card payment (declined)\n\nAsk the bank."
    others = {"keps/3-thumbnails/kep.yaml": "status: withdrawn", "adr/0004-incident-tools.md": headed("On hold")}

    admin("import", "notes", "--yes", put(tmp_path / "docs", failed | advised | others))

    assert statuses(admin) == dict.fromkeys(failed, "FAILED") | dict.fromkeys(advised, "CLAIMED")


def test_a_decision_that_is_superseded_in_part_stands_and_its_successor_builds_on_it(admin, tmp_path):
    pairs = [
        ("Accepted, partially superseded by [the next]({new}.md) (formats only)", ""),
        ("Superseded in part by ADR-{new}", "Supersedes ADR-{old}"),
        ("Accepted. The choice of format is superseded by ADR {new}.", ""),
        ("Partly superseded", "Supersedes {old}.md"),
        ("Superseded by ADR {new} (formats only)", ""),
        ("Accepted\n\nAmended by [the next]({new}.md)", ""),
        ("Accepted", "Supersedes the choice of format in [the last]({old}.md)"),
        ("Accepted", "Partially supersedes ADR {old}"),
        ("Superseded by [ADR {new}]({new}.md) (Job runner only)", ""),
        ("Superseded (job runner only) by ADR {new}", ""),
        ("Accepted", "Supersedes ADR {old} - Job runner only"),
    ]
    for number, (old, new) in enumerate(pairs, 1):
        names = {"old": 10 * number, "new": 10 * number + 1}
        texts = {names["old"]: headed(old), names["new"]: headed(f"Accepted\n\n{new}")}
        put(tmp_path / "adr", {f"{name}.md": text.format(**names) for name, text in texts.items()})

    for _ in range(2):
        result = admin.json("import", "notes", "--yes", tmp_path / "adr")
        assert (result["superseded"], result["reverted"], result["problems"]) == (0, 0, [])

    found = stored(admin)
    assert [each["status"] for each in found.values()] == ["CLAIMED"] * 2 * len(pairs)
    for number in range(1, len(pairs) + 1):
        successor = admin.json("memory", "show", found[f"{number}1.md"]["id"])
        assert [each["id"] for each in successor["buildsOn"]] == [found[f"{number}0.md"]["id"]]
    assert found["10.md"]["solution"].startswith("Accepted, partially superseded by [the next](11.md) (formats only)")


def test_templates_are_left_out_and_other_formats_are_counted(admin, tmp_path):
    prompts = "## Summary\nSay what broke.\n## Resolution\nSay what helped."
    blank = {
        "_templates/outage.md": f"# Outage\n{prompts}",
        "PMyyyy-nnn - Postmortem template.md": f"# Outage\n{prompts}",
        "template-runbook-long.md": f"# Service\n{prompts}",
        "OutageReportTemplate.md": "# Outage\n## Summary\nDescribe what broke.\n## Resolution\nWhat helped?",
        "blank.md": "# Postmortem template\n## Summary\nWhat broke?\n## Resolution\nExplain what helped.",
        "0009-copy.md": f"# [short title]\nDate: YYYY-MM-DD\n{prompts}",
        "0010-empty.md": "# Thumbnails\n## Context\n<!-- Why? -->\n## Decision\n{What was chosen}\n- ",
    }
    real = {"0011-mail-template.md": headed("Accepted"), "page-templates.md": opened("")}
    others = dict.fromkeys(["old/a.rst", "old/b.adoc", "old/c.PDF", "old/chart.png"], "Text")
    folder = put(tmp_path / "notes", blank | real | others)

    assert admin.json("import", "notes", "--yes", folder)["leftOut"] == {"noContent": 7, "otherFormats": 3}
    assert stored(admin).keys() == real.keys()
    assert admin("import", "notes", "--yes", folder / "old").endswith("Left out: 3 not in Markdown.")


def test_an_author_is_the_first_name_or_handle_and_a_null_date_is_no_problem(admin, tmp_path):
    written = {"@cy @dee": "cy", "R&D@home team": "R&D@home team", "B (ben@example.com)": "ben", "Eve (@e)": "Eve"}
    files = {f"{n}.md": opened(f"Authors: {each}\nDate: null") for n, each in enumerate(written)}
    assert admin.json("import", "notes", "--yes", put(tmp_path / "adr", files))["problems"] == []
    assert [stored(admin)[name]["author"]["name"] for name in files] == list(written.values())


WRITER, MOVER = "Ben <ben@example.com>", "Cy <cy@example.com>"


@pytest.mark.parametrize("way", ["twice", "rewritten", "in two commits", "uncommitted"])
def test_a_moved_note_is_by_whoever_first_added_it(admin, tmp_path, way):
    shop = Repository(tmp_path / "shop")
    if way != "in two commits":  # A long history is searched path by path.
        commit = b"commit refs/heads/main\ncommitter A <a@example.com> 1600000000 +0000\ndata 0\n"
        shop.git("fast-import", input=commit * 3_001)
    shop.commit("Add", "doc/adr/1.md", headed("Accepted"), by=WRITER, second=-40_000_000)
    shutil.copytree(shop.path / "doc", shop.path / "docs")
    if way == "in two commits":
        shop.commit("Copy", by=MOVER)
    if way == "rewritten":
        put(shop.path, {"docs/adr/1.md": "# Previews\n\nAll of it in other words."})
    shutil.rmtree(shop.path / "doc")
    if way != "uncommitted":
        shop.commit("Move", by=MOVER)
    if way == "twice":
        shop.git("mv", "docs/adr/1.md", "docs/adr/0001-thumbnails.md")
        shop.commit("Rename", by=MOVER)

    admin("import", "notes", "--yes", shop.path / "docs")

    assert [(each["author"]["name"], each["createdAt"][:4]) for each in stored(admin).values()] == [("ben", "2022")]
