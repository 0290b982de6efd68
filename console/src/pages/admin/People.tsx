import { UserSearch } from "lucide-react";
import { usePages } from "@/api/hooks";
import { useViewer } from "@/api/viewer";
import { write } from "@/api/write";
import { graphql } from "@/generated";
import type { PeopleOfTheOrgQuery } from "@/generated/graphql";
import { Action } from "@/ui/Action";
import { Field } from "@/ui/controls";
import { useFind } from "@/ui/filters";
import { lines } from "@/ui/format";
import { Card } from "@/ui/layout";
import { Badge, Person } from "@/ui/marks";
import { Empty, Loaded, More } from "@/ui/states";
import { changeOrg, TeamChoice, teamChanges } from "./Directory";
import { Aliases, useEditing } from "./EditEntry";
import { EntryActions } from "./EntryActions";
import { useTeamFilter } from "./Filter";
import { AddAgent, MakeKey } from "./MakeKey";

const PEOPLE = graphql(`
  query PeopleOfTheOrg($nameContains: String, $team: String, $after: String) {
    org {
      people(first: 50, after: $after, includeRetired: true, nameContains: $nameContains, team: $team) {
        nodes { id name aliases description active retiredAt erasedAt erasing owner { name } teams { name } }
        pageInfo { hasNextPage endCursor }
      }
    }
  }
`);

const ERASE = graphql(`
  mutation EraseAPerson($input: ErasePersonInput!) {
    erasePerson(input: $input) { receipt { ...Verdict } }
  }
`);

type Listed = PeopleOfTheOrgQuery["org"]["people"]["nodes"][number];

export function People() {
  const [[nameContains, find], [team, teamFilter]] = [useFind("Find by name or alias"), useTeamFilter()];
  const pages = usePages(PEOPLE, { nameContains, team }, ({ org }) => org.people, { keep: true });
  const [editor, edit] = useEditing("people");
  const additions = (
    <>
      <Action
        verb="Add"
        text="Add a person"
        title="Add a person"
        keep="add-person"
        send={(value, data) =>
          changeOrg({
            people: [{ name: value("name"), add: true, addAliases: lines(value("aliases")), ...teamChanges(data) }],
          })
        }
      >
        <Field label="Name" path="people.0.name">
          <input name="name" required />
        </Field>
        <Field
          label="Aliases"
          path="people.0.addAliases"
          hint="Optional. E-mail addresses and logins, one on each line."
        >
          <textarea name="aliases" />
        </Field>
        <TeamChoice />
      </Action>
      <AddAgent />
    </>
  );
  return (
    <Card title="People" actions={additions}>
      <div className="admin-find">
        {find}
        {teamFilter}
      </div>
      <Loaded query={pages}>
        {(people) =>
          people.length === 0 ? (
            <Empty icon={UserSearch} title="Nobody matches" />
          ) : (
            <ul className="list" aria-label="People">
              {people.map((person) => (
                <Row key={person.id} person={person} onEdit={() => edit(person)} />
              ))}
            </ul>
          )
        }
      </Loaded>
      <More pages={pages} />
      {editor}
    </Card>
  );
}

function Row({ person, onEdit }: { person: Listed; onEdit: () => void }) {
  const { id, name, description, retiredAt, erasedAt, erasing, active, owner } = person;
  const isErased = retiredAt && erasedAt && Date.parse(erasedAt) >= Date.parse(retiredAt);
  const teams = person.teams.map((team) => team.name);
  const signsOut = useViewer().id === id ? " This is you, so you will be signed out." : "";
  return (
    <li className="admin-entry">
      <div className="row">
        <Person name={name} />
        <span className="muted small">{teams.join(", ") || "No team"}</span>
        {owner && <Badge tone="info">Agent of {owner.name}</Badge>}
        {!active && <Badge>{retiredAt ? "Retired" : "From an import"}</Badge>}
        {isErased && <Badge>{erasing ? "Being erased" : "Private data erased"}</Badge>}
        <Aliases of={person} />
      </div>
      <div className="row">
        {!retiredAt && <MakeKey person={name} />}
        <EntryActions
          kind="people"
          entry={person}
          leads={{
            move: "They stop seeing the team-only memories of a team that they leave, even their own.",
            bringBack: "They will need a new key.",
            retire: `Their keys are revoked for good, their sessions end and they leave their teams. Their memories stay.${signsOut}`,
          }}
          placement={(_, data) => teamChanges(data, teams)}
          onEdit={onEdit}
        >
          <TeamChoice present={teams} />
        </EntryActions>
        {retiredAt && !isErased && (
          <Action
            danger
            verb="Erase"
            title={`Erase what was private to ${name}`}
            lead="This deletes their and their agents' private memories, drafts, sessions and rooms, and cannot be undone. What they shared stays."
            send={() => write(ERASE, { input: { person: name } })}
          />
        )}
      </div>
      {description && <p className="muted small prose">{description}</p>}
    </li>
  );
}
