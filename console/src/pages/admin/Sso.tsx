import { usePages, useQuery } from "@/api/hooks";
import { Rejected, write } from "@/api/write";
import { graphql } from "@/generated";
import type { SsoSettingsQuery } from "@/generated/graphql";
import { Action } from "@/ui/Action";
import { Field, type Values } from "@/ui/controls";
import { useFind } from "@/ui/filters";
import { lines } from "@/ui/format";
import { Card } from "@/ui/layout";
import { Badge, Person, Time } from "@/ui/marks";
import { Callout, Empty, Loaded, More } from "@/ui/states";

const SETTINGS = graphql(`
  query SsoSettings {
    org { slug }
    sso {
      issuer clientId redirectUri secretMissing required admitDomains admitGroups adminGroups groupsClaim outageMinutes
      admins { name }
      groupTeams { group team { name } }
    }
  }
`);

const ACCOUNTS = graphql(`
  query SsoAccounts($nameContains: String, $after: String) {
    ssoAccounts(first: 50, after: $after, nameContains: $nameContains) {
      nodes { person { id name } confirmedAt refusedAt problem }
      pageInfo { hasNextPage endCursor }
    }
  }
`);

const SET = graphql(`
  mutation SetSso($input: SetSsoInput!) {
    setSso(input: $input) { receipt { ...Verdict } }
  }
`);

const REMOVE = graphql(`
  mutation RemoveSso($input: RemoveSsoInput!) {
    removeSso(input: $input) { receipt { ...Verdict } }
  }
`);

const UNLINK = graphql(`
  mutation UnlinkSsoAccount($input: UnlinkSsoAccountInput!) {
    unlinkSsoAccount(input: $input) { receipt { ...Verdict } }
  }
`);

type Settings = NonNullable<SsoSettingsQuery["sso"]>;

const groupTeams = (sso: Settings) => sso.groupTeams.map(({ group, team }) => `${group}=${team.name}`);

/** Splits at the last equals sign, because a group from LDAP has some of its own. */
function groupTeam(line: string) {
  const at = line.lastIndexOf("=");
  if (at < 0) throw new Rejected([{ path: ["groupTeams"], message: `“${line}” should look like GROUP=TEAM.` }]);
  return { group: line.slice(0, at), team: line.slice(at + 1).trim() };
}

export function Sso() {
  const query = useQuery(SETTINGS, {});
  return (
    <Loaded query={query}>
      {({ org, sso }) => (
        <>
          <Card
            title="Single sign-on"
            lead="People sign in at your OpenID Connect provider, and lose all access when it no longer accepts them."
            actions={
              <>
                <ProviderForm sso={sso} slug={org.slug} />
                {sso && <RulesForm sso={sso} />}
                {sso && (
                  <Action
                    danger
                    verb="Turn off"
                    title="Turn off single sign-on"
                    lead="Every key that depends on it is revoked for good."
                    send={() => write(REMOVE, { input: {} })}
                  />
                )}
              </>
            }
          >
            {sso ? <Summary sso={sso} /> : <p className="muted">It is off, so people use keys that admins make.</p>}
          </Card>
          {sso && <Accounts />}
        </>
      )}
    </Loaded>
  );
}

function Summary({ sso }: { sso: Settings }) {
  const inGroups = (groups: string[]) => groups.map((group) => `the group ${group}`);
  const facts = {
    Issuer: sso.issuer,
    "Client id": sso.clientId,
    "Redirect URI": sso.redirectUri,
    "For people": sso.required ? "Required" : "Optional",
    "New people": [...sso.admitDomains, ...inGroups(sso.admitGroups)].join(", ") || "Only those whom an admin adds",
    Admins: [...sso.admins.map(({ name }) => name), ...inGroups(sso.adminGroups)].join(", ") || "Nobody",
    "Teams from groups": groupTeams(sso).join(", ") || "None",
    "If the provider is down": `Access goes on for ${sso.outageMinutes} minutes`,
  };
  return (
    <>
      {sso.secretMissing && <Callout tone="bad">Nobody can sign in until you give the client secret again.</Callout>}
      <ul className="list" aria-label="Settings">
        {Object.entries(facts).map(([name, value]) => (
          <li key={name} className="row spread">
            <span className="muted">{name}</span>
            <span className="admin-setting">{value}</span>
          </li>
        ))}
      </ul>
    </>
  );
}

function ProviderForm({ sso, slug }: { sso?: Settings | null; slug: string }) {
  const redirectUri = sso?.redirectUri ?? new URL(`sso/${slug}/callback`, document.baseURI).href;
  return (
    <Action
      verb="Save"
      text={sso ? "Provider" : "Set up"}
      title={sso ? "Change the provider" : "Set up single sign-on"}
      lead={`Register a web application there, with refresh tokens and the redirect URI ${redirectUri}`}
      keep="sso-provider"
      send={(value) => {
        const input = { issuer: value("issuer"), clientId: value("clientId"), clientSecret: value("clientSecret") };
        return write(SET, { input }, { quiet: true }); // "Show query" would show the secret.
      }}
    >
      <Field label="Issuer" hint="As in https://acme.okta.com">
        <input name="issuer" type="url" defaultValue={sso?.issuer} required />
      </Field>
      <Field label="Client id">
        <input name="clientId" defaultValue={sso?.clientId} autoComplete="off" required />
      </Field>
      <Field label="Client secret" hint="It is stored encrypted, and never shown again.">
        <input name="clientSecret" type="password" autoComplete="new-password" required />
      </Field>
    </Action>
  );
}

function RulesForm({ sso }: { sso: Settings }) {
  const list = (label: string, name: string, values: string[], hint?: string) => (
    <Field label={label} hint={hint}>
      <textarea name={name} defaultValue={values.join("\n")} />
    </Field>
  );
  const before = {
    admitDomains: sso.admitDomains,
    admitGroups: sso.admitGroups,
    admins: sso.admins.map(({ name }) => name),
    adminGroups: sso.adminGroups,
    groupTeams: groupTeams(sso).map(groupTeam),
    groupsClaim: sso.groupsClaim,
    outageMinutes: sso.outageMinutes,
    required: sso.required,
  };
  // Only what was changed is sent, so that another admin's change to the other rules stays.
  const send = async (value: Values, data: FormData) => {
    const entered: typeof before = {
      admitDomains: lines(value("admitDomains")),
      admitGroups: lines(value("admitGroups")),
      admins: lines(value("admins")),
      adminGroups: lines(value("adminGroups")),
      groupTeams: lines(value("groupTeams")).map(groupTeam),
      groupsClaim: value("groupsClaim"),
      outageMinutes: Number(value("outageMinutes")),
      required: data.has("required"),
    };
    const changed = Object.entries(entered).filter(
      ([rule, now]) => JSON.stringify(now) !== JSON.stringify(before[rule as keyof typeof before]),
    );
    await write(SET, { input: Object.fromEntries(changed) });
  };
  return (
    <Action
      verb="Save"
      text="Change the rules"
      title="Change the rules"
      lead="Who gets in, and as what. Put each entry on a line of its own."
      keep="sso-rules"
      send={send}
    >
      {list("Domains to admit", "admitDomains", sso.admitDomains, "Anyone with a verified address there is added.")}
      {list("Groups to admit", "admitGroups", sso.admitGroups)}
      {list("Admins", "admins", before.admins, "People's names in this org.")}
      {list("Groups of admins", "adminGroups", sso.adminGroups)}
      {list("Teams from groups", "groupTeams", groupTeams(sso), "GROUP=TEAM. The provider then decides who is on it.")}
      <Field label="The claim that lists groups">
        <input name="groupsClaim" defaultValue={sso.groupsClaim} required />
      </Field>
      <Field label="Minutes of access while the provider is down">
        <input name="outageMinutes" type="number" step="any" min={0} defaultValue={sso.outageMinutes} required />
      </Field>
      <label className="row">
        <input name="required" type="checkbox" defaultChecked={sso.required} /> Require it for people
      </label>
    </Action>
  );
}

function Accounts() {
  const [nameContains, find] = useFind("Find by name or alias");
  const pages = usePages(ACCOUNTS, { nameContains }, ({ ssoAccounts }) => ssoAccounts, { keep: true });
  return (
    <Card title="Linked accounts" lead="Everyone who has signed in, and when the provider last confirmed them.">
      <div className="admin-find">{find}</div>
      {pages.data?.length === 0 && <Empty title={nameContains ? "Nobody matches" : "Nobody has signed in yet"} />}
      <Loaded query={pages}>
        {(accounts) => (
          <ul className="list" aria-label="Linked accounts">
            {accounts.map(({ person, confirmedAt, refusedAt, problem }) => (
              <li key={person.id} className="row spread">
                <div className="row">
                  <Person name={person.name} />
                  <span className="muted small">
                    <Time at={confirmedAt} />
                  </span>
                  {problem && <Badge tone={refusedAt ? "bad" : "warn"}>{refusedAt ? "Refused" : "Unconfirmed"}</Badge>}
                  <span className="small">{problem}</span>
                </div>
                <Action
                  danger
                  verb="Unlink"
                  title={`Unlink ${person.name}`}
                  lead="The keys that depend on this account are revoked. Their next sign-in is matched by address."
                  send={() => write(UNLINK, { input: { person: person.name } })}
                />
              </li>
            ))}
          </ul>
        )}
      </Loaded>
      <More pages={pages} />
    </Card>
  );
}
