import { Boxes, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { usePages } from "@/api/hooks";
import { graphql } from "@/generated";
import type { ComponentsOfTheOrgQuery, DependencyInput } from "@/generated/graphql";
import { Action } from "@/ui/Action";
import { Button, Field } from "@/ui/controls";
import { FormDialog } from "@/ui/FormDialog";
import { useFind } from "@/ui/filters";
import { count, lines } from "@/ui/format";
import { Card } from "@/ui/layout";
import { Badge } from "@/ui/marks";
import { Empty, Loaded, More } from "@/ui/states";
import { changeOrg, NameField } from "./Directory";
import { Aliases, PlaceFields, useEditing } from "./EditEntry";
import { EntryActions } from "./EntryActions";
import { useTeamFilter } from "./Filter";
import { Shortened } from "./Shortened";

const COMPONENTS = graphql(`
  query ComponentsOfTheOrg($nameContains: String, $team: String, $after: String) {
    org {
      components(first: 30, after: $after, includeRetired: true, nameContains: $nameContains, team: $team) {
        nodes {
          id name aliases retiredAt repositories paths team { name }
          dependencies(first: 500) { nodes { name } }
          dependents(first: 0) { totalCount }
        }
        pageInfo { hasNextPage endCursor }
      }
    }
  }
`);

type Component = ComponentsOfTheOrgQuery["org"]["components"]["nodes"][number];

export function Components() {
  const [[nameContains, find], [team, teamFilter]] = [useFind("Find a component"), useTeamFilter()];
  const pages = usePages(COMPONENTS, { nameContains, team }, ({ org }) => org.components, { keep: true });
  const [editor, edit] = useEditing("components");
  const [unwanted, setUnwanted] = useState<DependencyInput>();
  return (
    <Card title="Components" actions={<Additions />}>
      <div className="admin-find">
        {find}
        {teamFilter}
      </div>
      <Loaded query={pages}>
        {(components) =>
          components.length === 0 ? (
            <Empty icon={Boxes} title={nameContains || team ? "No component matches" : "No components yet"}>
              A component is a service, library or folder that one team owns.
            </Empty>
          ) : (
            <ul className="list" aria-label="Components">
              {components.map((each) => (
                <Row key={each.id} component={each} onEdit={() => edit(each)} onRemove={setUnwanted} />
              ))}
            </ul>
          )
        }
      </Loaded>
      <More pages={pages} />
      {editor}
      {unwanted && (
        <FormDialog
          danger
          verb="Remove"
          title={`${removal(unwanted)}?`}
          lead={`Agents on ${unwanted.component} will no longer hear of changes to ${unwanted.dependsOn} through it.`}
          // Closed before the refetch removes its opener, so that the focus stays in that row.
          send={() => changeOrg({ removeDependencies: [unwanted] }).then(() => setUnwanted(undefined))}
          onClose={() => setUnwanted(undefined)}
        />
      )}
    </Card>
  );
}

const removal = ({ component, dependsOn }: DependencyInput) => `Remove the dependency of ${component} on ${dependsOn}`;

const owner = <NameField label="Owning team" name="team" path="components.0.team" among="teams" />;

interface RowProps {
  component: Component;
  onEdit: () => void;
  onRemove: (dependency: DependencyInput) => void;
}

function Row({ component, onEdit, onRemove }: RowProps) {
  const { name, team, repositories, paths, dependencies, dependents } = component;
  const links = dependencies.nodes.length + dependents.totalCount;
  const code = (text: string) => <code>{text}</code>;
  const dependency = (dependsOn: string) => (
    <span className="chip admin-dependency">
      {dependsOn}
      <Button
        look="quiet"
        aria-label={removal({ component: name, dependsOn })}
        onClick={() => onRemove({ component: name, dependsOn })}
      >
        <X />
      </Button>
    </span>
  );
  return (
    <li className="admin-entry">
      <div className="row">
        <strong className="prose">{name}</strong>
        <Badge tone={team ? "info" : "plain"}>{team?.name ?? "Retired"}</Badge>
        <Aliases of={component} />
      </div>
      <div className="row">
        <EntryActions
          kind="components"
          entry={component}
          leads={{
            move: `Questions about it will go to its new owner, instead of ${team?.name}.`,
            bringBack: "It regains its files and memories, but not its dependencies.",
            retire: `It loses its owner and ${count(links, "dependency", "dependencies")} to or from it, and new work cannot name it. Its memories stay.`,
          }}
          placement={(value) => ({ team: value("team") })}
          onEdit={onEdit}
        >
          {owner}
        </EntryActions>
      </div>
      <dl className="admin-facts small">
        <Fact name="Repositories" of={repositories} show={code} />
        <Fact name="Paths" of={paths} show={code} />
        <Fact name="Depends on" of={dependencies.nodes.map((each) => each.name)} show={dependency} />
      </dl>
    </li>
  );
}

function Fact({ name, of, show }: { name: string; of: string[]; show: (item: string) => ReactNode }) {
  if (of.length === 0) return null;
  return (
    <>
      <dt className="muted">{name}</dt>
      <dd>
        <Shortened className="row" of={of}>
          {show}
        </Shortened>
      </dd>
    </>
  );
}

function Additions() {
  return (
    <>
      <Action
        verb="Add"
        text="Add a component"
        title="Add a component"
        keep="add-component"
        send={(value) => {
          const [repositories, paths] = [lines(value("repositories")), lines(value("paths"))];
          return changeOrg({
            components: [{ name: value("name"), add: true, team: value("team"), repositories, paths }],
          });
        }}
      >
        <Field label="Name" path="components.0.name">
          <input name="name" required />
        </Field>
        {owner}
        <PlaceFields />
      </Action>
      <Action
        verb="Add"
        text="Add a dependency"
        title="Add a dependency"
        lead="Agents on the first component will be notified of changes to the second."
        keep="add-dependency"
        send={(value) => changeOrg({ addDependencies: [{ component: value("from"), dependsOn: value("to") }] })}
      >
        <NameField label="Component" name="from" path="addDependencies.0.component" among="components" />
        <NameField label="Depends on" name="to" path="addDependencies.0.dependsOn" among="components" />
      </Action>
    </>
  );
}
