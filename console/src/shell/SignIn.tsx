import { useMutation } from "@tanstack/react-query";
import { lazy, Suspense } from "react";
import { Link, useMatch } from "react-router";
import { signIn } from "@/api/key";
import { request } from "@/api/request";
import { VIEWER } from "@/api/viewer";
import { Button, Field, Form } from "@/ui/controls";
import { Card } from "@/ui/layout";
import { Failure, Loading } from "@/ui/states";
import { Brand } from "./Brand";

const NewOrg = lazy(() => import("@/pages/admin/NewOrg"));

export function SignIn({ refusal }: { refusal: Error | null }) {
  const founding = useMatch("/new-org");
  const check = useMutation({
    mutationFn: async ({ secret, remember }: { secret: string; remember: boolean }) => {
      await request(VIEWER, {}, { as: secret, quiet: true });
      signIn(secret, remember);
    },
  });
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
          <Card>
            <Form onSubmit={(value) => check.mutate({ secret: value("key"), remember: Boolean(value("remember")) })}>
              <Field label="Your key" hint="An admin of your org can make you one.">
                <input name="key" type="password" autoComplete="current-password" required />
              </Field>
              <label className="row small">
                <input name="remember" type="checkbox" /> Stay signed in on this browser
              </label>
              <Failure error={check.error ?? refusal} />
              <Button type="submit" look="primary" busy={check.isPending}>
                Sign in
              </Button>
            </Form>
          </Card>
          <p className="muted small">
            Running this server? <Link to="/new-org">Create an org</Link> with its operator key.
          </p>
        </>
      )}
    </main>
  );
}
