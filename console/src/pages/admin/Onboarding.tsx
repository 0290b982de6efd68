import { Circle, CircleCheck } from "lucide-react";
import { Link } from "react-router";
import { useMutation, useQuery } from "@/api/hooks";
import { ENDPOINT } from "@/api/request";
import { graphql } from "@/generated";
import type { OnboardingProgressQuery } from "@/generated/graphql";
import { Action } from "@/ui/Action";
import { Copy } from "@/ui/Copy";
import { count } from "@/ui/format";
import { Card } from "@/ui/layout";
import { Badge, Meter } from "@/ui/marks";
import { Loaded } from "@/ui/states";

const PROGRESS = graphql(`
  query OnboardingProgress {
    org {
      requireCiEvidence
      teams(first: 500) { totalCount nodes { people(first: 1) { totalCount } } }
      components(first: 500) { totalCount nodes { dependencies(first: 1) { totalCount } } }
    }
    keys(first: 100) { nodes { revokedAt person { teams { name } } } }
    sessions(first: 50, liveOnly: false) { nodes { receivesForPerson } }
    memories(first: 1) { totalCount }
  }
`);

const POLICY = graphql(`
  mutation SetEvidencePolicy($input: SetPolicyInput!) {
    setPolicy(input: $input) { receipt { ...Verdict } }
  }
`);

function steps({ org: { teams, components }, keys, sessions, memories }: OnboardingProgressQuery) {
  return [
    {
      title: "Add teams and components",
      done: components.totalCount > 0,
      note: `${count(teams.totalCount, "team")} and ${count(components.totalCount, "component")}. Import them from CODEOWNERS, Backstage or Compose files.`,
      link: { to: "/admin/teams", text: "Or add them here" },
      command: "mycelium org import .",
    },
    {
      title: "Say what depends on what",
      done: components.nodes.some((each) => each.dependencies.totalCount > 0),
      note: "A change is announced to the agents on the components that depend on it.",
      link: { to: "/admin/teams", text: "Add a dependency" },
    },
    {
      title: "Put people on teams",
      done: teams.nodes.some((each) => each.people.totalCount > 0),
      note: "Questions go to a component's owners. Import a table with names and teams.",
      link: { to: "/admin/people", text: "Or add people here" },
      command: "mycelium org import people.csv",
    },
    {
      title: "Give people keys",
      done: keys.nodes.some((each) => !each.revokedAt && each.person.teams.length > 0),
      note: "Agents act in the name of the person whose key they use.",
      link: { to: "/admin/keys", text: "Make a key" },
      command: "mycelium key create PERSON",
    },
    {
      title: "Connect a coding agent",
      done: sessions.nodes.some((each) => each.receivesForPerson),
      note: "Each person does this in their repository. It also takes codex, cursor and openclaw.",
      command: "mycelium connect claude-code",
    },
    {
      title: "Bring in what you already know",
      done: memories.totalCount > 0,
      note: `${count(memories.totalCount, "memory", "memories")} that you can see. Commits that explain a fix become memories.`,
      command: "mycelium import git .",
    },
  ];
}

export function Onboarding() {
  return (
    <Loaded query={useQuery(PROGRESS, {})}>
      {(progress) => {
        const all = steps(progress);
        const finished = all.filter((step) => step.done).length;
        return (
          <div className="split">
            <Card
              title="Checklist"
              actions={<span className="muted small">{`${finished} of ${all.length} done`}</span>}
            >
              <Meter label="Done" value={finished / all.length} />
              <ol className="list">
                {all.map(({ title, done, note, link, command }) => (
                  <li key={title} className={`admin-step ${done ? "good" : "plain"}`}>
                    {done ? <CircleCheck role="img" aria-label="Done" /> : <Circle role="img" aria-label="To do" />}
                    <div className="stack tight">
                      <h3>{title}</h3>
                      <p className="muted small">
                        {note} {link && <Link to={link.to}>{link.text}</Link>}
                      </p>
                      {command && <Copy text={command} what={command} />}
                    </div>
                  </li>
                ))}
              </ol>
            </Card>
            <div className="stack">
              <Card title="Before the commands" lead="Log in once on each machine. It asks for your key.">
                <Copy text={`mycelium login --url ${ENDPOINT.replace(/\/graphql$/, "")}`} what="the login command" />
                <p className="muted small">
                  In a repository, <code>mycelium init</code> then imports and connects in one go.
                </p>
              </Card>
              <Policy required={progress.org.requireCiEvidence} />
            </div>
          </div>
        );
      }}
    </Loaded>
  );
}

function Policy({ required }: { required: boolean }) {
  const policy = useMutation(POLICY);
  const verb = required ? "Accept anyone's runs" : "Require CI evidence";
  return (
    <Card title="What counts as proof" actions={<Badge tone="info">{required ? "CI only" : "Anyone"}</Badge>}>
      <p className="muted small">
        {required
          ? "Only a test run that is reported with a CI key verifies a memory."
          : "A passing test run verifies a memory, whoever reports it."}
      </p>
      <div>
        <Action
          verb={verb}
          title={verb}
          lead="This applies to past runs too, so memories may change status. You can switch back."
          send={() => policy.mutateAsync({ input: { requireCiEvidence: !required } })}
        />
      </div>
    </Card>
  );
}
