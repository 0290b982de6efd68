import { post, ROOT } from "@pages/sign-in.js";
import { useMutation } from "@tanstack/react-query";
import { noteOutage } from "@/api/request";
import { Button, Field, Form } from "@/ui/controls";
import { Card } from "@/ui/layout";
import { Failure } from "@/ui/states";

export function SingleSignOn() {
  const start = useMutation({
    mutationFn: async (org: string) => {
      // Single sign-on refuses to replace someone else's sign-in, and a cookie can outlive its proof.
      await post("sign-out", {}).catch(noteOutage);
      const next = new URLSearchParams({ next: location.hash || "#/" });
      location.assign(`${ROOT}sso/${encodeURIComponent(org.toLowerCase())}/start?${next}`);
    },
  });
  return (
    <Card>
      <Form onSubmit={(value) => start.mutate(value("org"))}>
        <Field label="Your org" hint="To use your company account, give the org's name, such as acme-corp.">
          <input name="org" autoCapitalize="none" autoComplete="on" spellCheck={false} required />
        </Field>
        <Failure error={start.error} />
        <Button type="submit" busy={start.isPending}>
          Use single sign-on
        </Button>
      </Form>
    </Card>
  );
}
