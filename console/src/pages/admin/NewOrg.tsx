import { signIn } from "@pages/sign-in.js";
import { useMutation } from "@tanstack/react-query";
import { Plus, X } from "lucide-react";
import { useState } from "react";
import { Link, useNavigate } from "react-router";
import { useKept } from "@/api/kept";
import { ApiError, isTransient, noteOutage } from "@/api/request";
import { Rejected, write } from "@/api/write";
import { graphql } from "@/generated";
import { Secret } from "@/ui/Copy";
import { Button, Field, type Values } from "@/ui/controls";
import { listed } from "@/ui/format";
import { Card, Page } from "@/ui/layout";
import { unsavedKey } from "@/ui/NewKey";
import { Callout, Failure } from "@/ui/states";
import { FormFailure, Submit, WriteForm } from "@/ui/WriteForm";
import "./admin.css";

const CREATE = graphql(`
  mutation CreateAnOrg($input: CreateOrgInput!) {
    createOrg(input: $input) { receipt { ...Verdict } adminKey }
  }
`);

const COLUMNS = [
  { field: "name", label: "Team", placeholder: "payments" },
  { field: "people", label: "People", placeholder: "cy, dee" },
  { field: "components", label: "Components", placeholder: "billing, ledger" },
];

const entries = (text: string) => listed(text).map((name) => ({ name }));

/** Puts an error at its field. The server numbers the teams that were sent, which are only the `filled` rows. */
function placed(error: unknown, filled: number[]) {
  if (error instanceof ApiError && ["UNAUTHENTICATED", "FORBIDDEN"].includes(error.code)) {
    return new Rejected([{ path: ["operator"], message: "This is not the server's operator key." }]);
  }
  if (!(error instanceof Rejected)) return error;
  const atRow = (path: string[]) => path.map((step, n) => (n === 1 ? String(filled[Number(step)]) : step));
  return new Rejected(error.errors.map((each) => ({ ...each, path: atRow(each.path) })));
}

export default function NewOrg() {
  const made = unsavedKey.use();
  return made ? <Ready adminKey={made.secret} /> : <Founding />;
}

function Founding() {
  const [rows, setRows] = useKept("new-org:rows", [0]);
  // Only the very same input gets the admin key of an org whose reply was lost, so until then it cannot be edited.
  const [unconfirmed, setUnconfirmed] = useKept("new-org:unconfirmed", false);
  const [sending, setSending] = useState(false);
  const [added, setAdded] = useState<number>();

  const addRow = () => {
    const row = Date.now(); // A number is never used again, or its new row would get the text kept for the old one.
    setRows([...rows, row]);
    setAdded(row);
  };

  const create = async (value: Values) => {
    const filled = rows.filter((row) => COLUMNS.some(({ field }) => value(`teams.${row}.${field}`)));
    const teams = filled.map((row) => ({
      name: value(`teams.${row}.name`),
      people: entries(value(`teams.${row}.people`)),
      components: entries(value(`teams.${row}.components`)),
    }));
    setSending(true);
    setUnconfirmed(true);
    try {
      const input = { slug: value("slug"), teams };
      const { createOrg } = await write(CREATE, { input }, { as: value("operator"), quiet: true });
      unsavedKey.set({ person: "org-admin", secret: createOrg.adminKey as string });
      setRows(undefined);
      setUnconfirmed(undefined);
    } catch (error) {
      // A wrong operator key says nothing about an earlier try.
      if (!isTransient(error)) setUnconfirmed(unconfirmed && !(error instanceof Rejected));
      throw placed(error, filled);
    } finally {
      setSending(false);
    }
  };

  return (
    <Page title="Create an org" lead="An org is one company's memory. No other org on this server can see it.">
      <WriteForm keep="new-org" send={create}>
        <Card>
          <Field
            label="Operator key"
            hint="It is in operator.key in the server's data folder, or MYCELIUM_OPERATOR_KEY. This page does not keep it."
          >
            <input name="operator" type="password" autoComplete="off" required />
          </Field>
          <Field label="Name of the org" hint="Lower-case letters, digits and hyphens, such as acme-corp.">
            <input name="slug" autoCapitalize="none" readOnly={unconfirmed} required />
          </Field>
        </Card>
        <Card title="First teams" lead="Separate names with commas. You can add or import more later.">
          {rows.map((row, n) => (
            <fieldset key={row} className="admin-team" aria-label={`Team ${n + 1}`}>
              {COLUMNS.map(({ field, label, placeholder }) => (
                <Field key={field} label={label}>
                  <input
                    // biome-ignore lint/a11y/noAutofocus: The user has just asked for this row.
                    autoFocus={row === added && field === "name"}
                    name={`teams.${row}.${field}`}
                    placeholder={placeholder}
                    readOnly={unconfirmed}
                  />
                </Field>
              ))}
              <Button
                look="quiet"
                aria-label={`Remove team ${n + 1}`}
                disabled={unconfirmed}
                onClick={() => setRows(rows.filter((each) => each !== row))}
              >
                <X />
              </Button>
            </fieldset>
          ))}
          <div>
            <Button small disabled={unconfirmed} onClick={addRow}>
              <Plus /> Add a team
            </Button>
          </div>
        </Card>
        <FormFailure />
        {unconfirmed && !sending && (
          <Callout tone="warn">
            The org may have been created. Press “Create the org” again to get its admin key. It is made only once.
          </Callout>
        )}
        <div className="row spread">
          <Link to="/">Back to sign in</Link>
          <Submit>Create the org</Submit>
        </div>
      </WriteForm>
    </Page>
  );
}

function Ready({ adminKey }: { adminKey: string }) {
  const navigate = useNavigate();
  const enter = useMutation({
    mutationFn: async () => {
      await signIn(adminKey).catch(noteOutage);
      await navigate("/admin", { replace: true });
    },
    gcTime: 0,
  });
  return (
    <Page title="Your org is ready" lead="This is its admin key. With it you make everyone else's.">
      <Card>
        <Secret secret={adminKey} />
        <Failure error={enter.error} />
        <Button look="primary" onClick={() => enter.mutate()} busy={enter.isPending}>
          I have saved it. Sign in
        </Button>
      </Card>
    </Page>
  );
}
