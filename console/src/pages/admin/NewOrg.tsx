import { signIn } from "@pages/sign-in.js";
import { useMutation } from "@tanstack/react-query";
import { Plus, X } from "lucide-react";
import { useState } from "react";
import { Link, useNavigate } from "react-router";
import { write } from "@/api/write";
import { graphql } from "@/generated";
import { Secret } from "@/ui/Copy";
import { Button, Field, Form } from "@/ui/controls";
import { Card, Page } from "@/ui/layout";
import { Failure } from "@/ui/states";
import "./admin.css";

const CREATE = graphql(`
  mutation CreateAnOrg($input: CreateOrgInput!) {
    createOrg(input: $input) { receipt { ...Verdict } adminKey }
  }
`);

const entries = (text: string) =>
  text
    .split(",")
    .map((name) => ({ name: name.trim() }))
    .filter(({ name }) => name);

export default function NewOrg() {
  const navigate = useNavigate();
  const [rows, setRows] = useState([0]);
  const [adminKey, setAdminKey] = useState<string>();
  const create = useMutation({
    mutationFn: async (value: (name: string) => string) => {
      const teams = rows
        .map((row) => ({
          name: value(`team-${row}`),
          people: entries(value(`people-${row}`)),
          components: entries(value(`components-${row}`)),
        }))
        .filter((team) => team.name || team.people.length || team.components.length);
      const input = { slug: value("slug"), teams };
      const { createOrg } = await write(CREATE, { input }, { as: value("operator"), quiet: true });
      setAdminKey(createOrg.adminKey as string);
    },
    // Drop the mutation from the cache at once, because its input contains the operator key.
    gcTime: 0,
  });
  const enter = useMutation({
    mutationFn: async () => {
      await signIn(adminKey as string);
      await navigate("/admin", { replace: true });
    },
    gcTime: 0,
  });

  if (adminKey) {
    return (
      <Page title="Your org is ready" lead="This is its admin key. With it you make everyone else's.">
        <Card>
          <Secret secret={adminKey} />
          <Failure error={enter.error} />
          <Button look="primary" onClick={() => enter.mutate()} busy={enter.isPending} autoFocus>
            I have saved it. Sign in
          </Button>
        </Card>
      </Page>
    );
  }
  return (
    <Page title="Create an org" lead="An org is one company's memory. No other org on this server can see it.">
      <Form onSubmit={(value) => create.mutate(value)}>
        <Card>
          <Field
            label="Operator key"
            hint="It is in operator.key in the server's data folder, or MYCELIUM_OPERATOR_KEY. This page does not keep it."
          >
            <input name="operator" type="password" autoComplete="off" required />
          </Field>
          <Field label="Name of the org" hint="Lower-case letters, digits and hyphens, such as acme-corp.">
            <input name="slug" autoCapitalize="none" required />
          </Field>
        </Card>
        <Card title="First teams" lead="Separate names with commas. You can add or import more later.">
          {rows.map((row, n) => (
            <fieldset key={row} className="admin-team" aria-label={`Team ${n + 1}`}>
              <Field label="Team">
                <input name={`team-${row}`} placeholder="payments" />
              </Field>
              <Field label="People">
                <input name={`people-${row}`} placeholder="cy, dee" />
              </Field>
              <Field label="Components">
                <input name={`components-${row}`} placeholder="billing, ledger" />
              </Field>
              <Button
                look="quiet"
                aria-label={`Remove team ${n + 1}`}
                onClick={() => setRows(rows.filter((each) => each !== row))}
              >
                <X />
              </Button>
            </fieldset>
          ))}
          <div>
            <Button small onClick={() => setRows([...rows, (rows.at(-1) ?? 0) + 1])}>
              <Plus /> Add a team
            </Button>
          </div>
        </Card>
        <Failure error={create.error} />
        <div className="row spread">
          <Link to="/">Back to sign in</Link>
          <Button type="submit" look="primary" busy={create.isPending}>
            Create the org
          </Button>
        </div>
      </Form>
    </Page>
  );
}
