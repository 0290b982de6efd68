"""All that a release's API shows to one key, as a dict from a path, such as `memories/memory_1/title`, to its value.

The queries are derived from that release's schema, so they ask for every field that it had.
"""

import httpx
from graphql import GraphQLInterfaceType, get_named_type, is_leaf_type, is_required_argument

LISTED = {
    *("Memory", "Attempt", "Session", "Question", "Notice", "Handoff", "Lease", "Room", "Negotiation"),
    *("Person", "Team", "Component"),
}
"""Each of these is read in full from its own list, so a link to one needs only its id."""

_RECALL = (
    "query($text: String!) { recall(text: $text, first: 20) { hits { memory { id } skipped { memory { id } } } } }"
)
_NOTES = "query($room: String!, $text: String!) { searchNotes(room: $room, text: $text) { note { id } } }"


class View:
    def __init__(self, schema, url, key):
        self.schema, self.facts = schema, {}
        with httpx.Client(
            base_url=url, headers={"authorization": f"Bearer {key}"}, timeout=300, trust_env=False
        ) as http:
            self._http = http
            self._read_all()

    def _read_all(self):
        is_admin = self.read("viewer")["role"] == "ADMIN"
        for field in ("attempts", "leases", "questions", "handoffs", "negotiations", "activity", "waiting"):
            self.read(field)
        for field in ("org", "brain", "negotiationProtocols", *(["keys", "receipts", "flags"] if is_admin else [])):
            self.read(field)
        self.read("notices", "inForceOnly: false")
        for field in ("teams", "people", "components"):
            self.read(f"org.{field}", "includeRetired: true")
        for component in self.read("org.components"):
            self.read("impact", f'component: "{component["name"]}"')
        for person in self.read("org.people") if is_admin else []:
            self.read("brain.ifLeft", f'person: "{person["name"]}"')
        for session in self.read("sessions", "liveOnly: false"):
            if session["person"]["id"] == self.facts.get("viewer/person/id"):
                self.read("inbox", f'sessionId: "{session["id"]}"')
        for room in self.read("rooms"):
            for note in self.read("notes", f'room: "{room["name"]}"'):
                self.read("noteHistory", f'room: "{room["name"]}", key: "{note["key"]}"')
                self._search(_NOTES, note["id"], room=room["name"], text=note["text"])
        memories = self.read("memories")
        ids = ", ".join(f'"{each["externalId"]}"' for each in memories if each["externalId"])
        self.read("imported", f"externalIds: [{ids}]")
        for memory in memories:
            self._search(_RECALL, memory["id"], text=memory["problem"])

    def _search(self, query, id, **variables):
        """A later release may rank differently, so this records only that a thing is found by its own text."""
        if id in str(self.query(query, **variables)):
            self.facts[f"search/{id}"] = "found"

    def read(self, path, arguments=""):
        """Records a root field, or a field of one. A paged list is read to its end."""
        *parents, name = path.split(".")
        owner = self.schema.query_type
        for parent in parents:
            owner = get_named_type(owner.fields[parent].type)
        kind = get_named_type(owner.fields[name].type)

        def ask(arguments, selection):
            query = f"{name}{f'({arguments})' if arguments else ''} {selection}"
            for parent in reversed(parents):
                query = f"{parent} {{ {query} }}"
            found = self.query(f"{{ {query} }}")
            for step in (*parents, name):
                found = found[step]
            return found

        if kind.name.endswith("Connection"):
            nodes = self._fields(get_named_type(kind.fields["nodes"].type), ())
            selection = f"{{ nodes {nodes} totalCount pageInfo {{ hasNextPage endCursor }} }}"
            selection = selection if "totalCount" in kind.fields else selection.replace("totalCount", "")
            pages = [ask(f"first: 25, {arguments}", selection)]
            while pages[-1]["pageInfo"]["hasNextPage"]:
                pages.append(ask(f'first: 25, after: "{pages[-1]["pageInfo"]["endCursor"]}", {arguments}', selection))
            found = [node for page in pages for node in page["nodes"]]
            self.facts[f"{path}({arguments})/totalCount"] = pages[0].get("totalCount")
        else:
            found = ask(arguments, self._fields(kind, ()))
        self._record(f"{path}({arguments})" if arguments else path, found)
        return found

    def query(self, query, **variables):
        reply = self._http.post("/graphql", json={"query": query, "variables": variables}).json()
        assert "errors" not in reply, (reply["errors"], query)
        return reply["data"]

    def _fields(self, kind, within):
        if kind.name in within or (within and kind.name in LISTED):
            return "{ id }"
        if isinstance(kind, GraphQLInterfaceType):
            kinds = self.schema.get_possible_types(kind)
            return f"{{ __typename {' '.join(f'... on {each.name} {self._fields(each, within)}' for each in kinds)} }}"
        parts = []
        for name, field in kind.fields.items():
            if not any(map(is_required_argument, field.args.values())):
                inner = get_named_type(field.type)
                parts.append(name if is_leaf_type(inner) else f"{name} {self._fields(inner, (*within, kind.name))}")
        return f"{{ {' '.join(parts)} }}"

    def _record(self, path, value):
        if isinstance(value, dict):
            for name, part in value.items():
                self._record(f"{path}/{name}", part)
        elif isinstance(value, list) and value and isinstance(value[0], dict):
            names = [each.get("id", place) for place, each in enumerate(value)]
            self.facts[path] = names
            for name, each in zip(names, value, strict=True):
                self._record(f"{path}/{name}", each)
        else:
            self.facts[path] = value
