"""Everything that a hook reads, in one query, because a slow link leaves time for only two requests."""

from typing import Any

from mycelium.adapters.hooks import memories
from mycelium.adapters.hooks.api import Api
from mycelium.adapters.hooks.run import Run

# Recall is given no session: with one, the server may learn the text as a wording that the whole org searches.
_READ = """
query HookRead(
  $recall: Boolean!, $text: String!, $first: Int!, $cut: Float!, $budget: Int!
  $inbox: Boolean!, $session: ID!, $after: String, $places: Boolean!
) {
  recall(text: $text, first: $first, minRelevance: $cut) @include(if: $recall) {
    brief(tokenBudget: $budget)
    hits { relevance memory { id } }
  }
  inbox(sessionId: $session, first: 20, after: $after) @include(if: $inbox) {
    totalCount
    nodes { __typename id cursor brief }
  }
  org @include(if: $places) { components(first: 500) { nodes { name repositories paths } } }
}
"""


def read(api: Api, run: Run, text: str = "", *, inbox: bool = False, places: bool = False) -> Any:
    """Consumes nothing. The inbox starts after what was printed, whether or not the server knows of that yet."""
    if not (text or inbox or places):
        return {}
    recall = {"text": text, "first": memories.MOST_MEMORIES, "cut": memories.MIN_RELEVANCE, "budget": memories.TOKENS}
    pending = {"session": run.session or "", "after": run.unacknowledged}
    return api.call(_READ, recall=bool(text), inbox=inbox, places=places, **recall, **pending)
