import { ROOT, signIn, UNSENT } from "@pages/sign-in.js";
import { useMutation } from "@tanstack/react-query";
import { lazy, Suspense, useEffect } from "react";
import { Link, useMatch } from "react-router";
import { contact, isTransient, noteOutage } from "@/api/request";
import { Button, Field, Form } from "@/ui/controls";
import { FieldErrors } from "@/ui/fieldErrors";
import { Card } from "@/ui/layout";
import { Callout, Failure, Loading } from "@/ui/states";
import { Brand } from "./Brand";
import { SingleSignOn } from "./SingleSignOn";

const NewOrg = lazy(() => import("@/pages/admin/NewOrg"));

const PROBE_MS = 2000;

/** No query runs before a sign-in, so nothing else would notice the end of an outage. */
function useOutageProbe() {
  const { lost } = contact.use();
  useEffect(() => {
    if (!lost) return;
    const probe = async () => {
      const answer = await fetch(`${ROOT}health`).catch(() => null);
      if (answer?.ok) contact.set({ at: performance.now(), lost: false });
    };
    const timer = setInterval(probe, PROBE_MS);
    return () => clearInterval(timer);
  }, [lost]);
}

export function SignIn({ reason, unsent }: { reason: string | null; unsent: boolean }) {
  const founding = useMatch("/new-org");
  const check = useMutation({
    mutationFn: ({ secret, remember }: { secret: string; remember: boolean }) =>
      signIn(secret, remember).catch(noteOutage),
    // Drop the mutation from the cache at once, because its input contains the key.
    gcTime: 0,
  });
  useOutageProbe();
  const refusal = isTransient(check.error) ? null : check.error;
  return (
    <main className={`gate stack ${founding ? "wide" : ""}`}>
      <Brand />
      {founding ? (
        <Suspense fallback={<Loading />}>
          <NewOrg />
        </Suspense>
      ) : (
        <>
          <h1>One memory for all your coding agents</h1>
          {unsent && (
            <Callout tone="warn" role="alert">
              {UNSENT}
            </Callout>
          )}
          <Card>
            <Form onSubmit={(value) => check.mutate({ secret: value("key"), remember: Boolean(value("remember")) })}>
              <FieldErrors.Provider value={refusal ? { key: [{ path: [], message: refusal.message }] } : {}}>
                <Field label="Your key" hint="An admin of your org can make you one.">
                  <input name="key" type="password" autoComplete="current-password" required />
                </Field>
              </FieldErrors.Provider>
              <label className="row small">
                <input name="remember" type="checkbox" /> Stay signed in on this browser for 30 days
              </label>
              {!refusal && <Failure error={check.error ?? (reason ? new Error(reason) : null)} />}
              <Button type="submit" look="primary" busy={check.isPending}>
                Sign in
              </Button>
            </Form>
          </Card>
          <SingleSignOn />
          <p className="muted small">
            Running this server? <Link to="/new-org">Create an org</Link> with its operator key.
          </p>
        </>
      )}
    </main>
  );
}
