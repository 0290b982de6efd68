import { UserSearch } from "lucide-react";
import { useState } from "react";
import { useSearchParams } from "react-router";
import { usePages, useQuery } from "@/api/hooks";
import { write } from "@/api/write";
import { graphql } from "@/generated";
import type { ListedPersonFragment } from "@/generated/graphql";
import { Action } from "@/ui/Action";
import { Button, Field, Form } from "@/ui/controls";
import { Card } from "@/ui/layout";
import { Badge, Person } from "@/ui/marks";
import { Empty, Loaded, More } from "@/ui/states";
import { changeOrg, TeamChoice } from "./Directory";
import { type Made, MakeKey, NewKey } from "./MakeKey";

graphql(`
  fragment ListedPerson on Person { id name active retiredAt erasedAt erasing owner { name } teams { name } }
`);

const PEOPLE = graphql(`
  query PeopleOfTheOrg($after: String) {
    org {
      people(first: 50, after: $after, includeRetired: true) {
        nodes { ...ListedPerson }
        pageInfo { hasNextPage endCursor }
      }
    }
  }
`);

const PERSON = graphql(`
  query FindAPerson($name: String!) {
    org { person(name: $name) { ...ListedPerson } }
  }
`);

const ERASE = graphql(`
  mutation EraseAPerson($input: ErasePersonInput!) {
    erasePerson(input: $input) { receipt { ...Verdict } }
  }
`);

/** Returns only the checkboxes that changed, so that a concurrent edit to other teams is not overwritten. */
function teamChanges(data: FormData, shown: string[] = []) {
  const ticked = data.getAll("teams").map(String);
  return {
    joinTeams: ticked.filter((team) => !shown.includes(team)),
    leaveTeams: shown.filter((team) => !ticked.includes(team)),
  };
}

export function People() {
  const [params, setParams] = useSearchParams();
  const name = params.get("name") ?? "";
  const pages = usePages(PEOPLE, {}, ({ org }) => org.people, { enabled: !name });
  const found = useQuery(PERSON, { name }, { enabled: Boolean(name) });
  const [made, setMade] = useState<Made>();
  const list = (people: ListedPersonFragment[]) => (
    <ul className="list" aria-label="People">
      {people.map((person) => (
        <Row key={person.id} person={person} onMade={setMade} />
      ))}
    </ul>
  );
  const add = (
    <Action
      verb="Add"
      text="Add a person"
      title="Add a person"
      send={(value, data) => changeOrg({ people: [{ name: value("name"), add: true, ...teamChanges(data) }] })}
    >
      <Field label="Name">
        <input name="name" required />
      </Field>
      <TeamChoice />
    </Action>
  );
  return (
    <Card title="People" actions={add}>
      <Form className="admin-find" onSubmit={(value) => setParams(value("find") ? { name: value("find") } : {})}>
        <input key={name} name="find" defaultValue={name} aria-label="Find by name" placeholder="Exact name or alias" />
        <Button type="submit">Find</Button>
        {name && <Button onClick={() => setParams({})}>Clear</Button>}
      </Form>
      {name ? (
        <Loaded query={found}>
          {({ org }) => (org.person ? list([org.person]) : <Empty icon={UserSearch} title="Nobody has this name" />)}
        </Loaded>
      ) : (
        <>
          <Loaded query={pages}>{list}</Loaded>
          <More pages={pages} />
        </>
      )}
      {made && <NewKey {...made} onClose={() => setMade(undefined)} />}
    </Card>
  );
}

function Row({ person, onMade }: { person: ListedPersonFragment; onMade: (made: Made) => void }) {
  const { name, retiredAt, erasedAt, erasing, active, owner } = person;
  const isErased = retiredAt && erasedAt && Date.parse(erasedAt) >= Date.parse(retiredAt);
  const teams = person.teams.map((team) => team.name);
  return (
    <li className="row spread">
      <div className="row">
        <Person name={name} />
        <span className="muted small">{teams.join(", ") || "No team"}</span>
        {owner && <Badge tone="info">Agent of {owner.name}</Badge>}
        {!active && <Badge>{retiredAt ? "Retired" : "From an import"}</Badge>}
        {isErased && <Badge>{erasing ? "Being erased" : "Private data erased"}</Badge>}
      </div>
      {retiredAt ? (
        <div className="row">
          <Action
            verb="Bring back"
            title={`Bring back ${name}`}
            lead="They will need a new key."
            send={(_, data) => changeOrg({ people: [{ name, retired: false, ...teamChanges(data) }] })}
          >
            <TeamChoice />
          </Action>
          {!isErased && (
            <Action
              danger
              verb="Erase"
              title={`Erase what was private to ${name}`}
              lead="This deletes their and their agents' private memories, drafts, sessions and rooms, and cannot be undone. What they shared stays."
              send={() => write(ERASE, { input: { person: name } })}
            />
          )}
        </div>
      ) : (
        <div className="row">
          <MakeKey person={name} onMade={onMade} />
          <Action
            verb="Move"
            title={`Move ${name}`}
            lead="They stop seeing the team-only memories of a team that they leave, even their own."
            send={(_, data) => changeOrg({ people: [{ name, ...teamChanges(data, teams) }] })}
          >
            <TeamChoice present={teams} />
          </Action>
          <Action
            danger
            verb="Retire"
            title={`Retire ${name}`}
            lead="Their keys are revoked for good, their sessions end and they leave their teams. Their memories stay."
            send={() => changeOrg({ people: [{ name, retired: true }] })}
          />
        </div>
      )}
    </li>
  );
}
