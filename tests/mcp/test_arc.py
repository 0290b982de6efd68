"""Two agents, one on each transport, from the first task to a finished plan."""

import asyncio
import re

from tests.mcp.agents import id_of, over_http, over_stdio

WHO = "Who migrates the invoices"
ISSUES = [{"name": WHO, "options": ["cy", "dee"]}, {"name": "Round VAT", "options": ["per line", "per invoice"]}]


def proposal_in(text):
    return re.search(r'proposal_id="(.+?)"', text)[1]


async def test_from_overlap_to_finished_plan(co, tmp_path):
    async with over_stdio(tmp_path, co.cy.url, co.cy.key) as cy, over_http(co.dee) as dee:
        await cy.working_on(task="Round VAT per line", files=[str(tmp_path / "shop/vat.py")], components=["billing"])
        met = await dee.working_on(task="Fix VAT rounding on invoices", files=["vat.py"], components=["billing"])
        assert "Round VAT per line" in met

        asking = asyncio.create_task(dee.ask(text="Which billing table holds VAT rates?", wait_seconds=50))
        news = ""
        while "Which billing table" not in news:
            news = await cy.inbox(wait_seconds=50)
        await cy.answer(question_id=id_of("question", news), text="The tax_rates table.")
        assert "The tax_rates table." in await asking

        opened = await dee.negotiate(action="open", overlap_id=id_of("overlap", met), issues=ISSUES)
        assert 'action="prefer"' in opened
        wishes = [
            {"issue": WHO, "ranking": ["dee", "cy"]},
            {"issue": "Round VAT", "ranking": ["per invoice", "per line"]},
        ]
        assert "others' turn" in await dee.negotiate(action="prefer", preferences=wishes)
        assert id_of("negotiation", opened) in await cy.inbox(wait_seconds=50)
        wishes = [
            {"issue": "Round VAT", "ranking": ["per line", "per invoice"]},
            {"issue": WHO, "ranking": ["cy", "dee"]},
        ]
        proposed = await cy.negotiate(action="prefer", preferences=wishes)
        assert f"Proposed: {WHO} = dee" in proposed
        assert "Proposed: Round VAT = per line" in proposed
        await cy.negotiate(action="accept", proposal_id=proposal_in(proposed))
        turn = await dee.negotiate(action="show")
        assert "is AGREED" in await dee.negotiate(action="accept", proposal_id=proposal_in(turn))
        assert "is AGREED" in await cy.negotiate(action="show")

        task = re.search(r'id="(task_\w+)" state="open" owner="dee"', await dee.plan())[1]
        await dee.plan(action="claim", task_id=task)
        assert 'claimed_by="dee"' in await cy.plan()
        await dee.plan(action="release", task_id=task)
        assert "claimed_by" not in await cy.plan()
        await dee.plan(action="complete", task_id=task)
        assert f'id="{task}" state="done"' in await cy.plan()
    assert [session.person.name for session in (await co.ana.sessions()).nodes] == ["dee"]


async def test_a_gathered_agenda_with_offers(co):
    async with over_http(co.cy) as cy, over_http(co.dee) as dee:
        await cy.room(action="create", room="cache", text="Choose a cache")
        assert "Choose a cache" in await dee.room(action="join", room="cache")
        opened = await cy.negotiate(action="open", room="cache", topic="Which cache", protocol="alternating")
        assert 'action="raise"' in opened
        await cy.negotiate(action="raise", issues=[{"name": "store_kind", "options": ["redis", "disk"]}])
        await dee.negotiate(action="raise")
        first, second = (cy, dee) if 'action="propose"' in await cy.negotiate(action="show") else (dee, cy)
        assert "redis" in await first.fails("negotiate", action="propose", choices={"store_kind": "tape"})
        await first.negotiate(action="propose", choices={"store_kind": "disk"}, reason="It is cheap")
        turn = await second.negotiate(action="show")
        assert "It is cheap" in turn
        await second.negotiate(action="reject", proposal_id=proposal_in(turn), reason="Too slow")
        assert [move.kind for move in (await co.cy.negotiation(id_of("negotiation", turn))).moves][-1] == "REJECT"
