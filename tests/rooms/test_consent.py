"""Deadlines, delegates and counter-offers; and that no plan is stored without consent, whatever happens."""

import asyncio
import random
import signal
from contextlib import suppress
from datetime import timedelta

import pytest

from mycelium.adapters.client import Client, Rejected
from mycelium.rooms import referee_calls
from tests.support.company import Company, events, rejected, start
from tests.support.servers import OPERATOR_KEY, OutsideDatabase, ServerProcess

ISSUES = [{"name": "store", "options": ["redis", "postgres"]}, {"name": "date", "options": ["May", "June"]}]
REDIS = [{"issue": "store", "ranking": ["redis", "postgres"]}, {"issue": "date", "ranking": ["May", "June"]}]


def plan_of(store, date):
    return [{"issue": "store", "option": store}, {"issue": "date", "option": date}]


def chosen(choices):
    return [choice.option for choice in choices]


async def seat(co, names, protocol="mediated", room="hall", **rules):
    await co.ana.create_room(room, turn_seconds=60, **rules)
    seats = [(getattr(co, name), await start(getattr(co, name), name)) for name in names]
    ids = [session for _, session in seats]
    return await co.ana.open_negotiation(
        ids[0], room=room, topic="Store", participants=ids, issues=ISSUES, protocol=protocol
    ), seats


@pytest.mark.parametrize(("rule", "state"), [("NO_DEAL", "NO_DEAL"), ("GO_ON", "AGREED")])
async def test_silence_is_never_consent(co, server, rule, state):
    talk, seats = await seat(co, ["ana", "cy", "eli"], on_silence=rule)
    for client, session in seats:
        talk = await client.state_preferences(session, talk.id, REDIS, delegate=client is not co.eli)
    assert [s.name for s in talk.awaiting_seats] == ["eli"]

    server.services.clock.advance(timedelta(seconds=90))
    await asyncio.gather(*(server.sweep(co.slug) for _ in range(3)))

    talk = await co.ana.negotiation(talk.id)
    assert (talk.state, talk.deadline, [move.kind for move in talk.moves].count("TIMEOUT")) == (state, None, 1)
    assert len(await events(*seats[2], "NegotiationEnded")) == 1
    assert (talk.plan and "Agreed by ana, cy." in talk.plan.memory.solution) == (state == "AGREED" or None)


async def test_preferences_must_leave_a_plan_open(co):
    talk, [(_, ana), _] = await seat(co, ["ana", "cy"])
    stores = [[{"issue": "Store", "option": option}] for option in ("redis", "Postgres")]
    for ruled_out, what in [
        (stores, "every option of 'store'"),
        ([stores[0], plan_of("postgres", "May"), plan_of("postgres", "June")], "every possible plan"),
    ]:
        with rejected("INVALID ruledOut") as caught:
            await co.ana.state_preferences(ana, talk.id, REDIS, ruled_out=ruled_out)
        assert what in caught.value.errors[0].message

    talk = await co.ana.state_preferences(ana, talk.id, REDIS, ruled_out=[stores[0], plan_of("postgres", "May")])
    assert [move.kind for move in talk.moves] == ["PREFERENCES"]


async def test_what_is_ruled_out_is_never_proposed_and_a_delegate_can_be_appointed_later(co):
    talk, [(_, ana), (_, cy)] = await seat(co, ["ana", "cy"])
    await co.ana.state_preferences(ana, talk.id, REDIS, delegate=True)
    talk = await co.cy.state_preferences(cy, talk.id, REDIS, ruled_out=[plan_of("redis", "May")])
    assert chosen(talk.proposal.choices) == ["redis", "June"]

    talk = await co.cy.appoint_delegate(cy, talk.id)

    assert (talk.state, [move.by_delegate for move in talk.moves if move.kind == "ACCEPT"]) == ("AGREED", [True, True])


async def test_alternating_offers_with_a_counter_and_refusals_that_name_the_valid_choices(co):
    talk, [(_, ana), (_, cy)] = await seat(co, ["ana", "cy"], "alternating")
    with rejected("OUT_OF_TURN sessionId") as caught:
        await co.cy.propose(cy, talk.id, plan_of("redis", "May"))
    assert "ana" in str(caught.value)
    with pytest.raises(Rejected, match="postgres"):
        await co.ana.propose(ana, talk.id, plan_of("mongo", "May"))
    first = (await co.ana.propose(ana, talk.id, plan_of("redis", "May"))).proposal
    [turn] = await events(co.cy, cy, "TurnRequested")
    assert (turn.proposal, turn.seat, sorted(turn.expects)) == (first, "cy", ["OFFER", "RESPONSE"])

    second = (await co.cy.propose(cy, talk.id, plan_of("redis", "June"), proposal_id=first.id, reason="Busy")).proposal
    done = await co.ana.respond(ana, talk.id, second.id, "ACCEPT")

    assert (chosen(done.agreement), done.moves[1].reason) == (["redis", "June"], "Busy")
    assert "turned down\n\n* store: redis; date: May" in done.plan.memory.solution


@pytest.mark.parametrize("protocol", ["mediated", "alternating"])
async def test_under_random_racing_moves_a_plan_is_stored_only_with_every_bound_partys_consent(co, server, protocol):
    agreed = 0
    for seed in range(6):
        chance = random.Random(seed)
        talk, seats = await seat(co, ["ana", "cy", "eli"], protocol, f"room {seed}", on_silence="GO_ON")
        consented = {name: [] for name in ("ana", "cy", "eli")}

        async def move(name, client, session, talk, roll, offer, consented=consented):
            with suppress(Rejected):
                if "PREFERENCES" in talk.expects:
                    await client.state_preferences(session, talk.id, REDIS[:: 1 if roll < 0.5 else -1])
                elif "OFFER" in talk.expects and (roll < 0.2 or not talk.proposal):
                    await client.propose(session, talk.id, offer, proposal_id=talk.proposal and talk.proposal.id)
                    consented[name].append([choice["option"] for choice in offer])
                else:
                    await client.respond(session, talk.id, talk.proposal.id, "ACCEPT" if roll > 0.2 else "REJECT")
                    consented[name].append(chosen(talk.proposal.choices) if roll > 0.2 else None)

        while talk.deadline:
            offers = [plan_of(*(chance.choice(issue["options"]) for issue in ISSUES)) for _ in seats]
            moves = [
                (name, *held, talk, chance.random(), offer)
                for name, held, offer in zip(consented, seats, offers, strict=True)
            ]
            await asyncio.gather(*(move(*one) for one in moves if chance.random() < 0.8))
            if chance.random() < 0.1:
                await server.later(timedelta(seconds=90), co.slug)
            talk = await co.ana.negotiation(talk.id)

        assert (talk.plan is not None) == (talk.state == "AGREED")
        if talk.plan:
            agreed += 1
            assert len(talk.bound) >= 2
            assert all(consented[bound.name][-1] == chosen(talk.agreement) for bound in talk.bound)
    assert (await co.ana.memories()).total_count == agreed > 0


async def test_a_negotiation_whose_server_is_killed_finishes_on_another_worker(tmp_path):
    with (
        OutsideDatabase(tmp_path / "database") as database,
        ServerProcess(tmp_path / "one", database_url=database.url) as one,
    ):
        async with Client(one.url, OPERATOR_KEY) as operator:
            co = await Company.onboard(operator)
            talk, seats = await seat(co, ["ana", "cy"])
            for client, session in seats:
                talk = await client.state_preferences(session, talk.id, REDIS)
            talk = await co.ana.respond(seats[0][1], talk.id, talk.proposal.id, "ACCEPT")

        one.stop(signal.SIGKILL)

        with ServerProcess(tmp_path / "two", database_url=database.url) as two:
            async with Client(two.url, co.cy.key) as cy:
                assert await cy.negotiation(talk.id) == talk
                done = await cy.respond(seats[1][1], talk.id, talk.proposal.id, "ACCEPT")
    assert (done.state, len(done.plan.tasks)) == ("AGREED", 2)


async def test_a_negotiation_whose_protocol_is_gone_says_so_and_ends_at_its_deadline(co, server, monkeypatch):
    talk, [(_, ana), _] = await seat(co, ["ana", "cy"])
    monkeypatch.setattr(referee_calls, "protocols", dict)

    with rejected("PROTOCOL_FAULT "):
        await co.ana.state_preferences(ana, talk.id, REDIS)
    await server.later(timedelta(seconds=90), co.slug)

    ended = await co.ana.negotiation(talk.id)
    assert (ended.state, "no longer installed" in ended.reason) == ("NO_DEAL", True)
