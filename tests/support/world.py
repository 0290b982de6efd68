"""Valid arguments for every operation, in a real org."""

import json
import secrets
from functools import cache

from graphql import (
    get_named_type,
    get_nullable_type,
    is_leaf_type,
    is_required_argument,
    is_required_input_field,
)

from mycelium.resolvers.root import schema
from tests.support.company import team
from tests.support.servers import OPERATOR_KEY

QUERIES, MUTATIONS = schema._schema.query_type.fields, schema._schema.mutation_type.fields
FIELDS = QUERIES | MUTATIONS | {"experts": schema._schema.get_type("Brain").fields["experts"]}

RUN = {"command": "make test", "durationSeconds": 1, "sandbox": "SUBPROCESS", "testsRun": 0, "testsFailed": 0}
MAKERS = {"session": "startSession", "memory": "remember", "attempt": "recordAttempt", "question": "ask"}
MAKERS |= {"notice": "announce", "handoff": "handOff", "negotiation": "openNegotiation", "draft": "saveDraft"}
FILES = [{"path": "a.py", "added": "0123456789ab", "removed": "ba9876543210", "symbols": ["login"]}]
FOOTPRINT = {"project": "example.com/shop", "files": FILES}
ANCHORS = FOOTPRINT | {"deadEnds": [{"files": FILES}]}
_BLOCK = {"firstLine": 1, "lastLine": 2, "gaps": "0123456789ab", "digest": "one", "symbol": "login"}
_SYMBOL = {"name": "login", "line": 1, "keys": ["a.py:login"]}
_WORK_FILE = {"path": "a.py", "blocks": [_BLOCK], "broken": [_SYMBOL | {"how": "REMOVED"}], "used": [_SYMBOL]}
WORK = {"project": FOOTPRINT["project"], "checkout": "here", "branch": "login", "files": [_WORK_FILE]}


def selection(kind, depth=3):
    if is_leaf_type(kind := get_named_type(kind)):
        return ""
    wanted = {
        n: f for n, f in kind.fields.items() if not f.args and (depth > 1 or is_leaf_type(get_named_type(f.type)))
    }
    return f"{{ __typename {' '.join(name + selection(field.type, depth - 1) for name, field in wanted.items())} }}"


@cache
def document(name, selected=None):
    field = FIELDS[name]
    declared = ", ".join(
        f"${key}: {argument.type if is_required_argument(argument) else get_nullable_type(argument.type)}"
        for key, argument in field.args.items()
    )
    passed = ", ".join(f"{key}: ${key}" for key in field.args)
    call = f"{name}{passed and f'({passed})'} {selected or selection(field.type)}"
    if name == "experts":
        call = f"brain {{ {call} }}"
    return f"{'mutation' if name in MUTATIONS else 'query'} {declared and f'({declared})'} {{ {call} }}"


class World:
    """An org in which every operation has valid arguments, so that a bad one is followed as far as it can go."""

    def __init__(self, http):
        self._http, self.key = http, None
        self.key = self.write("createOrg", slug=f"org-{secrets.token_hex(4)}", teams=[team("core", ["auth"], ["ana"])])[
            "adminKey"
        ]
        self.key = self.write("createKey", person="ana", role="ADMIN")["key"]
        self.me, self.peer = (self.write("startSession", task=t, components=["auth"])["session"]["id"] for t in "ab")
        self.memory = self.write("remember", problem="Login fails", solution="Retry.")["memory"]["id"]
        self.write("createRoom", name="hall")
        self._export, asked = [], self._input("endExport")
        while not self._export or asked["after"]:
            page = self.send("exportPage", asked).json()["data"]["exportPage"]
            self._export += page["lines"]
            asked["after"] = page["nextCursor"]

    def send(self, name, variables, query=None):
        key = OPERATOR_KEY if name in ("createOrg", "deleteOrg") or name.endswith("Restore") else self.key
        return self.post(key, query or document(name), variables)

    def post(self, key, query, variables=None, **headers):
        body = json.dumps({"query": query, "variables": variables})
        headers |= {"content-type": "application/json"} | ({"authorization": f"Bearer {key}"} if key else {})
        return self._http.post("/graphql", content=body, headers=headers)

    def one_of_each(self):
        """New ids, by the query that looks each up."""
        made = {noun: self._make(noun) for noun in MAKERS}
        return {noun: each["id"] for noun, each in (made | {"lesson": made["memory"]["lessons"][0]}).items()}

    def write(self, mutation, /, **input):
        payload = self.send(mutation, {"input": input}).json()["data"][mutation]
        assert payload["receipt"]["errors"] == []
        return payload

    def valid(self, name):
        if name in MUTATIONS:
            return {"input": self._input(name)}
        if name == "exportPage":
            return self._input("endExport")
        return {
            "recall": {"text": "Login fails"},
            "check": {"footprint": FOOTPRINT},
            "anchoredFiles": {"project": FOOTPRINT["project"]},
            "reportedPullRequests": {"project": FOOTPRINT["project"]},
            "files": {"project": FOOTPRINT["project"]},
            "overrides": {"project": FOOTPRINT["project"], "file": "a.py"},
            "compareWork": {"work": WORK},
            "fileUsers": {"files": {"project": WORK["project"], "paths": ["a.py"]}},
            "nodes": {"ids": [self.memory]},
            "imported": {"externalIds": ["a"]},
            "experts": {"topic": "Login fails"},
            "inbox": {"sessionId": self.me},
            "openTasks": {"sessionId": self.me},
            "impact": {"component": "auth"},
            "room": {"name": "hall"},
            "note": {"room": "hall", "key": "status/now"},
            "notes": {"room": "hall"},
            "noteHistory": {"room": "hall", "key": "status/now"},
            "searchNotes": {"room": "hall", "text": "Login fails"},
            "previewOrgSpec": self._input("applyOrgSpec"),
        }.get(name, {"id": self.memory} if "id" in FIELDS[name].args else {})

    def _open_task(self):
        stated = self._input("statePreferences") | {"delegate": True}
        self.write("statePreferences", **stated)
        self.write("statePreferences", **stated | {"sessionId": self.peer})
        plan = self.send("room", {"name": "hall"}).json()["data"]["room"]["plan"]
        return self.write("completeTask", taskId=plan["tasks"][-1]["id"], done=False)["task"]["id"]

    def _input(self, name):
        new, me = f"n{secrets.token_hex(6)}", {"sessionId": self.me}
        memory = {"problem": new, "solution": "Retry.", "lessons": [{"kind": "TIP", "text": "Wait."}]}
        match name:
            case "createOrg":
                needs = [{"component": "a", "dependsOn": "b"}]
                return {"slug": new, "teams": [team("t", ["c", "a", "b"], ["p"])], "dependencies": needs}
            case "applyOrgSpec":
                teams = [team("t", ["c", "a", "b"], ["p"]), team("core", ["auth"], ["ana"])]
                return {"teams": teams, "dependencies": [{"component": "a", "dependsOn": "b"}]}
            case "changeOrg":
                added, needs = {"name": new, "add": True}, [{"component": new, "dependsOn": "auth"}]
                edits = {"teams": [added], "people": [added], "components": [added | {"team": "core"}]}
                return edits | {"addDependencies": needs, "removeDependencies": needs}
            case "deleteOrg":
                return {"slug": self.write("createOrg", **self._input("createOrg"))["org"]["slug"]}
            case "copyOrg":
                return {"slug": new, "operatorKey": OPERATOR_KEY}
            case "endExport":
                return {"exportId": self.write("startExport")["exportId"]}
            case "cancelRestore":
                return {"restoreId": self.write("startRestore", slug=new)["restoreId"]}
            case "continueRestore":
                return self._input("cancelRestore") | {"firstLine": 1, "lines": self._export}
            case "finishRestore":
                self.write("continueRestore", **(batch := self._input("continueRestore")))
                return {"restoreId": batch["restoreId"]}
            case "unlinkSsoAccount":
                return {"person": "ana"}
            case "createKey":
                return {"person": "ana"}
            case "erasePerson":
                self.write("changeOrg", people=[{"name": new, "add": True, "retired": True}])
                return {"person": new}
            case "revokeKey" | "rotateKey":
                return {"keyId": self.write("createKey", person="ana")["keyId"]}
            case "connectSlack":
                return {"token": f"xoxb-{new}"}
            case "setSlackMessages":
                return {"enabled": False}
            case "startSession":
                return {"task": new, "visibility": "PRIVATE"}
            case "endSession":
                return {"sessionId": self.write("startSession", task=new)["session"]["id"]}
            case "acknowledge":
                return me | {"cursor": self.send("inbox", me).json()["data"]["inbox"]["pageInfo"]["endCursor"]}
            case "clearNotifications":
                return {"all": True}
            case "ask" | "acceptHandoff":
                return me | ({"text": new} if name == "ask" else {"handoffId": self._make("handoff")["id"]})
            case "remember":
                return memory | {"supersedes": [self.memory]}
            case "importMemories":
                outcomes = [{"person": "ana", "worked": True}]
                return {"memories": [memory | {"externalId": new, "author": "ana", "outcomes": outcomes}]}
            case "updateImports":
                self.write("importMemories", **(batch := self._input("importMemories")))
                moved = {"formerExternalId": batch["memories"][0]["externalId"], "externalId": new, "revision": "1"}
                return {"updates": [moved | {"source": {"kind": "DOCUMENT", "name": new, "project": new}}]}
            case "explainImports":
                item = self._input("importMemories")["memories"][0]
                source = {"kind": "COMMIT", "name": new, "project": FOOTPRINT["project"]}
                self.write("importMemories", memories=[item | {"source": source}])
                return {"project": source["project"], "imports": [{"externalId": item["externalId"], "problem": new}]}
            case "linkImports":
                old, newer = (self._input("importMemories")["memories"][0] for _ in "ab")
                self.write("importMemories", memories=[old, newer])
                return {"externalId": old["externalId"], "successorExternalId": newer["externalId"]}
            case "registerRepository":
                return {"project": f"example.com/{new}", "aliases": [f"example.org/{new}"], "team": "core"}
            case "setImportAudience":
                project = self.write("registerRepository", **self._input("registerRepository"))["repository"]["project"]
                return {"project": project, "visibility": "ORG"}
            case "reportOutcome":
                return {"memoryId": self.write("remember", **memory)["memory"]["id"], "worked": True, "evidence": RUN}
            case "recordAttempt":
                return {"task": new, "approach": "Retry.", "worked": False, "evidence": RUN}
            case "anchorMemory":
                return {"memoryId": self._make("memory")["id"], "anchors": ANCHORS}
            case "anchorImports":
                self.write("importMemories", **(batch := self._input("importMemories")))
                imports = [{"externalId": batch["memories"][0]["externalId"], "files": FILES}]
                return {"project": FOOTPRINT["project"], "imports": imports}
            case "reportDefaultBranch":
                files = [{"key": "0" * 32, "blob": new, "versions": [{"path": "a.py", "lines": FILES[0]["added"]}]}]
                return {"project": FOOTPRINT["project"], "committedAt": "2020-01-01T00:00:00Z", "files": files}
            case "overrideWarning":
                failed = self.write("recordAttempt", task=new, approach="Retry.", worked=False, anchors=FOOTPRINT)
                return {"id": failed["attempt"]["id"], "reason": new, "footprint": FOOTPRINT}
            case "recordWarnings":
                return me | {"subjectIds": [self._input("overrideWarning")["id"]], "footprint": FOOTPRINT}
            case "overrideGivenWarning":
                self.write("recordWarnings", **self._input("recordWarnings"))
                newest = self.post(self.key, "{ warnings(first: 1) { nodes { id } } }").json()["data"]["warnings"]
                return {"warningId": newest["nodes"][0]["id"], "reason": new}
            case "saveDraft":
                return me | {"command": "make test", "error": new, "anchors": ANCHORS}
            case "amend":
                return {"memoryId": self.write("remember", **memory)["memory"]["id"], "lessons": memory["lessons"]}
            case "supersede" | "buildOn":
                old, newer = (self.write("remember", **memory | {"solution": s})["memory"]["id"] for s in "ab")
                return {"memoryId": old, "successorId" if name == "supersede" else "baseId": newer}
            case "dismissSuccessor":
                self.write("supersede", **(pair := self._input("supersede")))
                return pair
            case "resolveFlag":
                return {"flagId": self.write("flagMemory", **self._input("flagMemory"))["flag"]["id"]}
            case "answer":
                question = self.write("ask", sessionId=self.peer, text=new, components=["auth"], skipMemory=True)
                return me | {"questionId": question["question"]["id"], "text": "So."}
            case "announce":
                return me | {"component": "auth", "text": new}
            case "claimFiles":
                return me | {"patterns": [new]}
            case "reportWork":
                return me | {"work": WORK | {"checkout": new}}
            case "reportPullRequest" | "closePullRequest":
                self.write("registerRepository", project=WORK["project"], visibility="ORG")
                pull = {"project": WORK["project"], "number": 7}
                opened = {"url": "https://example.com/pull/7", "head": "abc", "author": "ana", "files": WORK["files"]}
                return pull | (opened if name == "reportPullRequest" else {"merged": True})
            case "reportMerged":
                work = self.write("reportWork", **self._input("reportWork"))["work"]
                return {"fileIds": [file["id"] for file in work["files"]]}
            case "releaseLease":
                return {"leaseId": self.write("claimFiles", **self._input("claimFiles"))["lease"]["id"]}
            case "handOff":
                return {"sessionId": self.peer, "progress": new, "toPerson": "ana"}
            case "writeNote":
                return {"room": "hall", "key": new, "text": new, "expectedVersion": 0}
            case "deleteNote":
                key = self.write("writeNote", **self._input("writeNote"))["note"]["key"]
                return {"room": "hall", "key": key, "expectedVersion": 1}
            case "joinRoom" | "postMessage":
                return me | {"room": "hall"} | ({"text": new} if name == "postMessage" else {})
            case "addRoomMember" | "removeRoomMember":
                return {"room": "hall", "person": "org-admin"}
            case "startMission":
                return {"room": "hall", "text": f"@ana @org-admin {new}"}
            case "raiseIssues":
                given = self._input("openNegotiation")
                opened = self.write("openNegotiation", **given, gatherIssues=True)["negotiation"]
                return me | {"negotiationId": opened["id"], "issues": given["issues"]}
            case "propose":
                opened = self.write("openNegotiation", **self._input("openNegotiation"), protocol="alternating")
                return me | {
                    "negotiationId": opened["negotiation"]["id"],
                    "choices": [{"issue": "order", "option": "x"}],
                }
            case "appointDelegate":
                self.write("statePreferences", **(stated := self._input("statePreferences")))
                return me | {"negotiationId": stated["negotiationId"]}
            case "claimTask" | "releaseTask" | "completeTask":
                return {"taskId": self._open_task()} | (me if name == "claimTask" else {})
            case "openNegotiation":
                issues = [{"name": "order", "options": ["x", "y"]}]
                return me | {"room": "hall", "topic": new, "participants": [self.me, self.peer], "issues": issues}
            case "statePreferences":
                opened = self.write("openNegotiation", **self._input("openNegotiation"))["negotiation"]
                values = [{"option": "x", "value": 1}, {"option": "y", "value": 0}]
                return me | {"negotiationId": opened["id"], "issues": [{"issue": "order", "values": values}]}
            case "respond":
                stated = self._input("statePreferences")
                self.write("statePreferences", **stated)
                table = self.write("statePreferences", **stated | {"sessionId": self.peer})["negotiation"]
                return me | {"negotiationId": table["id"], "proposalId": table["proposal"]["id"], "decision": "REJECT"}
        fields = get_named_type(MUTATIONS[name].args["input"].type).fields
        return {key: self._plain(name, key, field) for key, field in fields.items() if is_required_input_field(field)}

    def _plain(self, mutation, key, field):
        """A required field of a mutation that needs no case of its own."""
        if key == "sessionId":
            return self.me
        if (noun := key.removesuffix("Id")) in MAKERS:
            return self._make(noun)["id"]
        assert str(field.type) == "String!", f"Add valid input for {mutation} to World._input."
        return f"n{secrets.token_hex(6)}"

    def _make(self, noun):
        return self.write(MAKERS[noun], **self._input(MAKERS[noun]))[noun]
