"""The story that `mycelium demo` plays. Requests are scripted; results come from a real server and are checked."""

import asyncio
from datetime import UTC, datetime, timedelta
from pathlib import Path

from rich.console import Console
from rich.text import Text

from mycelium.adapters.client import (
    ChangeAnnounced,
    Client,
    FileFootprintInput,
    ImportedMemoryInput,
    ImportedRevertInput,
    Memory,
    NegotiationEnded,
    OverlapFound,
    QuestionAnswered,
    QuestionRouted,
)
from mycelium.common.code import diff
from mycelium.seed import code_history, script
from mycelium.seed.company import Demo
from mycelium.seed.fleet import footprints
from mycelium.seed.narrator import Narrator
from mycelium.seed.stage import Agent, StoryError, expect, first, start_agents

__all__ = ["StoryError", "play", "play_once"]


async def play_once(demo: Demo, console: Console, recording: Path) -> None:
    """Show the recording if there is one, because playing again would store each question, notice and plan twice."""
    if await asyncio.to_thread(recording.exists):
        console.print(Text.from_ansi(await asyncio.to_thread(recording.read_text, "utf-8")), soft_wrap=True)
        console.print("That is a recording of the first run on this data. A new --data-dir plays the story afresh.")
        return
    console.record = True
    await play(demo, console)
    await asyncio.to_thread(recording.write_text, console.export_text(styles=True), "utf-8")
    console.record = False


async def play(demo: Demo, console: Console) -> None:
    """Play the story, even after a run that was cut short. Raises StoryError on an unexpected response."""
    out, company = Narrator(console), demo.company
    memories = await demo.admin.memories(first=1)
    out.opening(
        f"{company.name}, a fictional company that {company.business}",
        f"{len(company.people)} invented engineers in {len(company.teams)} teams, with "
        f"{len(company.components)} components and {memories.total_count} memories.\n"
        "A name is that engineer's agent, following a script. Indented lines are the server's answers.",
    )
    await code_history.add(demo)
    async with start_agents(demo) as agents:
        asker, expert = agents[script.ASKER], agents[script.EXPERT]
        await _repeat_a_reverted_change(out, demo.admin, asker)
        await _recall_a_fix(out, asker)
        await _ask_a_colleague(out, asker, expert)
        await _announce_a_change(out, expert, [agents[script.DEPENDENT], asker], agents[script.BYSTANDER])
        plan = await _agree_on_a_plan(out, agents[script.OPENER], agents[script.PEER])
        await _recall_the_plan(out, agents[script.NEWCOMER], plan)
        await _show_brain_reports(out, asker.client)


async def _repeat_a_reverted_change(out: Narrator, admin: Client, agent: Agent) -> None:
    out.scene("1. An edit repeats a change that was reverted")
    edit = diff.between(script.FARES, script.FARES_BEFORE, script.FARES_AFTER)
    work = footprints.between(script.FARES, script.FARES_BEFORE, script.FARES_AFTER)
    await _import_the_reverted_commit(admin, list(work["files"]))

    out.agent(agent.name, f"edits {edit.path}, without searching first")
    for line in (line for hunk in edit.hunks for line in hunk.lines if line[0] != " "):
        out.agent("", line)
    out.agent(agent.name, "sends only the hashes of those lines, as a hook does")
    warnings = await footprints.check(agent.client, agent.id, work, "fast-quotes")
    warning = first((each for each in warnings if each.kind == "REPEATS_FAILED"), "a warning about the edit")
    title = expect(warning.memory, "the warning to name the reverted commit").title
    out.server("warned", f"{warning.kind}: {title}", f"{warning.person.name}, {warning.at:%d %b}", style="red")
    out.server("", f"↳ {warning.reason}")
    out.agent(agent.name, "takes the edit back")


async def _import_the_reverted_commit(admin: Client, files: list[FileFootprintInput]) -> None:
    """Store what `import git` would for a fix and its revert. Both calls can be repeated."""
    id, reverted_at = "reverted-tariff-cache", datetime.now(UTC) - timedelta(script.REVERTED_DAYS_AGO)
    commit: ImportedMemoryInput = {
        "external_id": id,
        "author": script.REVERTED_BY,
        "created_at": reverted_at - timedelta(days=2),
        "problem": f"{script.REVERTED_FIX}\n\n{script.REVERTED_FIX_WHY}",
        "solution": f"Changed quote in {script.FARES}.",
    }
    revert: ImportedRevertInput = {
        "external_id": id,
        "person": script.REVERTED_BY,
        "reason": script.REVERT_REASON,
        "at": reverted_at,
    }
    await admin.import_memories([commit], reverts=[revert])
    await admin.anchor_imports(script.PROJECT, [{"external_id": id, "files": files}])


async def _recall_a_fix(out: Narrator, agent: Agent) -> None:
    out.scene("2. Recall skips a broken fix and returns its replacement")
    out.agent(agent.name, "hits an error and recalls", script.ERROR)
    recall = await agent.client.recall(script.ERROR, components=[agent.part.component], session_id=agent.id)
    hit = first((hit for hit in recall.hits if hit.match != "WEAK"), "recall to find a fix")
    fix, skips = hit.memory, expect(hit.skipped, "the best hit to replace a superseded fix")
    for skip in sorted(skips, key=lambda skip: skip.memory.created_at):
        out.server("skipped", skip.memory.solution, _byline(skip.memory), style="red")
        out.server("", f"↳ {skip.reason}")
    out.server("use", fix.solution, f"{_byline(fix)}, relevance {hit.relevance:.2f}")
    lessons = [lesson for memory in (*(skip.memory for skip in skips), fix) for lesson in memory.lessons]
    expect(any(lesson.kind == "DEAD_END" for lesson in lessons), "the fix to come with dead ends")
    for lesson in lessons:
        out.server(lesson.kind.lower().replace("_", " "), lesson.text, style="yellow")

    out.agent(agent.name, "reports that it worked:", script.OUTCOME)
    repeat = any(outcome.worked and outcome.person.name == agent.name for outcome in fix.outcomes)
    after = await agent.client.report_outcome(fix.id, True, session_id=agent.id, note=script.OUTCOME)
    expected = fix.reuse_count + (0 if repeat else 1)
    expect(after.reuse_count == expected, f"{expected} reuses of the fix, not {after.reuse_count}")
    out.server(
        "credit",
        f"{after.author.name}'s fix: {fix.reuse_count} → {after.reuse_count} reuses",
        f"{agent.name} gave credit in an earlier run, and it counts once" if repeat else "",
    )


async def _ask_a_colleague(out: Narrator, asker: Agent, expert: Agent) -> None:
    out.scene("3. A question reaches a live agent")
    out.agent(asker.name, "asks", script.QUESTION)
    question = await asker.client.ask(asker.id, script.QUESTION)
    if question.state == "ANSWERED_FROM_MEMORY":
        known = first(question.hits, "an answer from memory to have a hit").memory
        out.server("known", known.solution, _byline(known))
        out.agent(asker.name, "asks again, skipping memory")
        question = await asker.client.ask(asker.id, script.QUESTION, skip_memory=True)
    route = first(question.routes, f"the question to be routed, but it is {question.state}")
    expect(
        route.session and route.session.id == expert.id,
        f"the question to go to {expert.name}'s live session, not to {route.person.name} ({route.reason})",
    )
    out.server("routed", f"to {route.person.name}: {route.reason}")
    out.server("", " → ".join(route.path))

    routed = await expert.receive(QuestionRouted, lambda event: event.question.id == question.id)
    out.server("pushed", f"{routed.type} to {expert.name}", "over the websocket")
    out.agent(expert.name, "answers", script.ANSWER)
    await expert.client.answer(expert.id, routed.question.id, script.ANSWER)
    answered = await asker.receive(QuestionAnswered, lambda event: event.question.id == question.id)
    out.server("pushed", f"{answered.type} to {asker.name}", f"from {answered.answer.author.name}")
    memory = expect(answered.answer.memory, "the answer to become a memory")
    out.server("stored", f"as a memory of kind {memory.kind}, for whoever asks next")


async def _announce_a_change(out: Narrator, author: Agent, dependents: list[Agent], bystander: Agent) -> None:
    out.scene("4. A notice reaches only dependents")
    out.agent(author.name, f"announces a change to {author.part.component}:", script.NOTICE)
    notice = await author.client.announce(author.id, author.part.component, script.NOTICE)
    for agent in dependents:
        event = await agent.receive(ChangeAnnounced, lambda event: event.notice.id == notice.id)
        out.server("warned", f"{agent.name}: {' → '.join(event.chain)}", style="yellow")

    session = expect(await bystander.client.session(bystander.id), f"{bystander.name}'s session to exist")
    expect(session.live, f"{bystander.name}'s session to be live")
    inbox = await bystander.client.inbox(bystander.id)
    notices = [event for event in inbox.nodes if isinstance(event, ChangeAnnounced) and event.notice.id == notice.id]
    expect(not notices, f"no notice for {bystander.name}, whose work does not depend on the change")
    components = ", ".join(component.name for component in session.components)
    out.server("not warned", f"{session.person.name}: live on {components}, with {len(notices)} notices")


async def _agree_on_a_plan(out: Narrator, opener: Agent, peer: Agent) -> Memory:
    out.scene("5. Two overlapping agents agree on a plan")
    pair = (opener, peer)
    for agent in pair:
        out.agent(agent.name, f"is in {', '.join(agent.part.files)} to", agent.part.task)
    overlap = first(
        (found for found in peer.overlaps if any(session.id == opener.id for session in found.sessions)),
        f"{peer.name}'s session to overlap with {opener.name}'s",
    )
    await opener.receive(OverlapFound, lambda event: event.overlap.id == overlap.id)
    out.server("overlap", overlap.reason, "both were told", style="yellow")

    out.agent(opener.name, "opens a negotiation on", script.TOPIC)
    negotiation = await opener.client.open_negotiation(
        opener.id, overlap_id=overlap.id, topic=script.TOPIC, issues=script.ISSUES
    )
    for agent in pair:
        preferences = script.PREFERENCES[agent.part]
        top_choice = f"{preferences[0]['issue']}: {preferences[0]['ranking'][0]}"
        out.agent(agent.name, "submits private preferences, with top priority", top_choice)
        negotiation = await agent.client.state_preferences(agent.id, negotiation.id, preferences)
    proposal = expect(negotiation.proposal, f"a proposal, but the negotiation is {negotiation.state}")
    out.server("proposal", "; ".join(f"{choice.issue}: {choice.option}" for choice in proposal.choices))
    for agent in pair:
        out.agent(agent.name, "accepts")
        await agent.client.respond(agent.id, negotiation.id, proposal.id, "ACCEPT")

    ended = await opener.receive(NegotiationEnded, lambda event: event.negotiation.id == negotiation.id)
    plan = expect(ended.negotiation.plan, f"a plan, but the negotiation is {ended.negotiation.state}")
    out.server(ended.negotiation.state.lower(), plan.markdown.strip())
    return expect(plan.memory, "the plan to become a memory")


async def _recall_the_plan(out: Narrator, agent: Agent, plan: Memory) -> None:
    out.scene("6. A third agent recalls it")
    out.agent(agent.name, "was not there, and recalls", script.PLAN_QUERY)
    recall = await agent.client.recall(script.PLAN_QUERY, session_id=agent.id)
    # Match by text and not by id, because an earlier run's copy of the same plan may rank first.
    hit = first((hit for hit in recall.hits if hit.memory.solution == plan.solution), "recall to find the plan")
    out.server("found", hit.memory.title, f"{hit.memory.kind}, relevance {hit.relevance:.2f}")
    out.server("", "\n".join(line for line in hit.memory.solution.splitlines() if line.startswith("- [")))


async def _show_brain_reports(out: Narrator, client: Client) -> None:
    out.scene("7. What the company knows")
    experts = expect(await client.experts(script.EXPERTISE, first=3), "the brain to name experts")
    out.table(
        f"Who knows about “{script.EXPERTISE}”?",
        ["person", "score", "evidence"],
        ([e.person.name, f"{e.score:.2f}", e.memories[0].title if e.memories else ""] for e in experts),
    )
    risks = expect(await client.knowledge_at_risk(first=3), "some knowledge to be at risk")
    out.table(
        "What does only one person know?",
        ["person", "minutes", "memory"],
        ([risk.holder.name, str(risk.memory.effort_minutes or ""), risk.memory.title] for risk in risks),
    )
    savings = expect(await client.savings(), "reuse to have saved something")
    out.table(
        "What has reuse saved, in this invented history?",
        ["team", "reuses", "tokens"],
        ([saved.team.name, str(saved.reuses), f"{saved.tokens_saved:,.0f}"] for saved in savings),
    )


def _byline(memory: Memory) -> str:
    return f"{memory.author.name}, {memory.created_at:%d %b}, {memory.status}"
