"""The schema, put together."""

import strawberry

from mycelium.resolvers.extensions import Documents, Errors, Operation
from mycelium.resolvers.mutations import Mutation
from mycelium.resolvers.queries import Query
from mycelium.schema.events import InboxEvent
from mycelium.subscriptions.streams import Subscription


class Schema(strawberry.Schema):
    def process_errors(self, *_: object, **__: object) -> None:
        """Strawberry would log every error with its query, which holds users' text. `Errors` logs the bugs."""


schema = Schema(
    Query,
    Mutation,
    Subscription,
    types=InboxEvent.__subclasses__(),
    extensions=[Operation, Documents, Errors],
)
