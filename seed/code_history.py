"""What the fictional company has lately done to its code, so that the console's Code pages have something to show."""

from mycelium.adapters.client import Client
from mycelium.seed.company import HUMAN, Demo
from mycelium.seed.fleet import footprints
from mycelium.seed.fleet.roster import Edit
from mycelium.seed.script import FARES, PROJECT

_REFUNDS = "billing/refunds.py"
_IN_UTC = "minutes_between(trip.start.astimezone(UTC), trip.end.astimezone(UTC))"
_WALL_CLOCK = "minutes_between(trip.start, trip.end)"
_DURATION = "def duration(trip):\n    return {}\n"
_FORECAST = "forecast/holidays.py"
_HOLIDAYS = "def is_holiday(station, day):\n    return day in holidays.of({})\n"


async def add(demo: Demo) -> None:
    """Does nothing the second time, so that a draft or a warning that the user has dealt with stays so."""
    if (await demo.admin.attempts(project=PROJECT, file=_REFUNDS, first=1)).nodes:
        return
    fix = footprints.between(FARES, _DURATION.format(_WALL_CLOCK), _DURATION.format(_IN_UTC))
    await demo.admin.anchor_imports(PROJECT, [{"external_id": "fare-across-dst", "files": fix["files"]}], landed=True)

    amara, human = demo.members["amara"], demo.members[HUMAN]
    await _undo_the_fix(amara, "Store ride times in UTC", "utc-at-rest")
    [warning] = (await amara.warnings(mine=True, first=1)).nodes
    await amara.override_given_warning(warning.id, "Trips now store both ends in UTC, so there is nothing to convert.")
    await _undo_the_fix(human, "Report ride durations in each city's own time", "local-durations")

    session = (await human.start_session("Forecast demand on public holidays", project=PROJECT)).session.id
    edit = footprints.between(_FORECAST, _HOLIDAYS.format("station.city"), _HOLIDAYS.format("station.city.region"))
    error = "KeyError: 'Port Ellery' is not a region of the holiday calendar"
    await human.save_draft(session, "pytest forecast", error, {"project": PROJECT, "files": edit["files"]})
    await human.end_session(session)

    # One of the fleet's tasks makes this edit again, and is warned.
    capped = Edit(branch="partial-refunds", old="= charge.amount", new="= min(reason.amount, charge.amount)")
    await demo.members["hana"].record_attempt(
        "Refund part of a ride",
        "Cap each refund at the amount of the charge",
        False,
        error="Two partial refunds of one ride each passed the cap, and together paid back more than it cost.",
        anchors={"project": PROJECT, "files": footprints.of_edit(_REFUNDS, capped)["files"]},
    )


async def _undo_the_fix(client: Client, task: str, branch: str) -> None:
    """The session ends, and leaves its branch unmerged."""
    session = (await client.start_session(task, project=PROJECT)).session.id
    before, after = _DURATION.format(_IN_UTC), _DURATION.format(_WALL_CLOCK)
    await client.report_work(session, footprints.work_between(FARES, before, after, branch))
    await footprints.check(client, session, footprints.between(FARES, before, after), branch)
    await client.end_session(session)
