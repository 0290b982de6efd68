"""Assembles the GraphQL schema from each subject's queries and mutations."""

import strawberry

from mycelium.resolvers import (
    archive,
    code,
    coordination,
    imports,
    memory,
    nodes,
    org,
    receipts,
    rooms,
    slack,
    sso,
    work,
)
from mycelium.resolvers.execution.executor import Executor, add_shortcuts
from mycelium.resolvers.execution.extensions import Documents, Errors, Operation
from mycelium.schema.events import InboxEvent
from mycelium.subscriptions.streams import Subscription


@strawberry.type(description="What you may not see is absent: null by id, and left out of lists and counts.")
class Query(
    rooms.Queries,
    coordination.Queries,
    imports.Queries,
    code.Queries,
    work.Queries,
    memory.Queries,
    org.Queries,
    receipts.Queries,
    archive.Queries,
    slack.Queries,
    sso.Queries,
    nodes.Queries,
):
    pass


@strawberry.type(
    description="Invalid input gets a rejected receipt. A bad key or a missing permission is a GraphQL error. "
    "An accepted write is searchable at once."
)
class Mutation(
    rooms.Mutations,
    coordination.Mutations,
    imports.Mutations,
    code.Mutations,
    work.Mutations,
    memory.Mutations,
    org.Mutations,
    archive.Mutations,
    slack.Mutations,
    sso.Mutations,
):
    pass


class Schema(strawberry.Schema):
    def process_errors(self, *_: object, **__: object) -> None:
        """Disable Strawberry's error log, which includes the query and so user text. `Errors` logs the real bugs."""


schema = Schema(
    Query,
    Mutation,
    Subscription,
    types=InboxEvent.__subclasses__(),
    extensions=[Operation, Documents, Errors],
    execution_context_class=Executor,
)
add_shortcuts(schema._schema)
