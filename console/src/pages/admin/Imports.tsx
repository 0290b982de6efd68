import { FolderGit2 } from "lucide-react";
import { useState } from "react";
import { usePages } from "@/api/hooks";
import { write } from "@/api/write";
import { graphql } from "@/generated";
import type { Visibility } from "@/generated/graphql";
import { Action } from "@/ui/Action";
import { Audience } from "@/ui/Audience";
import { Field } from "@/ui/controls";
import { Card } from "@/ui/layout";
import { Badge } from "@/ui/marks";
import { Empty, Loaded, More } from "@/ui/states";
import { NameField } from "./Directory";

const REPOSITORIES = graphql(`
  query ImportedRepositories($after: String) {
    repositories(first: 50, after: $after) {
      nodes { id project visibility visibleToTeam: team { name } person { name } moving }
      pageInfo { hasNextPage endCursor }
    }
  }
`);

const SET_AUDIENCE = graphql(`
  mutation SetAudienceOfImports($input: SetImportAudienceInput!) {
    setImportAudience(input: $input) { receipt { ...Verdict } }
  }
`);

export function Imports() {
  const pages = usePages(REPOSITORIES, {}, (result) => result.repositories);
  return (
    <Card title="Imported repositories" lead="Who sees the memories that were imported from each.">
      <Loaded query={pages}>
        {(repositories) =>
          repositories.length === 0 ? (
            <Empty icon={FolderGit2} title="Nothing has been imported">
              Run <code>mycelium import git .</code> in a repository.
            </Empty>
          ) : (
            <ul className="list" aria-label="Imported repositories">
              {repositories.map(({ id, project, person, moving, ...audience }) => (
                <li key={id} className="admin-entry">
                  <div className="row">
                    <code className="prose">{project}</code>
                    <Audience of={audience} whenPrivate={person ? `${person.name} alone` : undefined} />
                    {moving && <Badge tone="warn">Still moving its memories</Badge>}
                  </div>
                  <Action
                    verb="Change"
                    text="Change the audience"
                    title={`Change the audience of ${project}`}
                    lead="This applies to what has been imported, and to later imports."
                    keep={`audience:${id}`}
                    send={(value) => {
                      const visibility = value("visibility") as Visibility;
                      const team = visibility === "TEAM" ? value("team") : null;
                      return write(SET_AUDIENCE, { input: { project, visibility, team } });
                    }}
                  >
                    <AudienceFields visibility={audience.visibility} team={audience.visibleToTeam?.name} />
                  </Action>
                </li>
              ))}
            </ul>
          )
        }
      </Loaded>
      <More pages={pages} />
    </Card>
  );
}

function AudienceFields({ visibility, team }: { visibility: string; team?: string }) {
  const [chosen, choose] = useState(visibility);
  return (
    <>
      <Field label="Who sees its imports">
        <select name="visibility" value={chosen} onChange={(event) => choose(event.target.value)}>
          <option value="ORG">The whole org</option>
          <option value="TEAM">One team</option>
          <option value="PRIVATE">Only me</option>
        </select>
      </Field>
      {chosen === "TEAM" && <NameField label="Team" name="team" among="teams" defaultValue={team} />}
    </>
  );
}
