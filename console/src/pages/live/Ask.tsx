import { useNavigate } from "react-router";
import { useAction } from "@/api/hooks";
import { write } from "@/api/request";
import { graphql } from "@/generated";
import { Button, Field, Form } from "@/ui/controls";
import { Dialog } from "@/ui/layout";
import { Failure } from "@/ui/states";
import { useComponents } from "./org";
import { questionPath } from "./parts";
import { errand } from "./sessions";

const ASK = graphql(`
  mutation Ask($input: AskInput!) {
    ask(input: $input) {
      receipt { ...Verdict }
      question { id }
    }
  }
`);

export function Ask({ onClose }: { onClose: () => void }) {
  const navigate = useNavigate();
  const components = useComponents();
  const ask = useAction(async ({ text, about }: { text: string; about: string }) => {
    const result = await errand((sessionId) =>
      write(ASK, { input: { sessionId, text, components: about ? [about] : [] } }),
    );
    navigate(questionPath(result.ask.question?.id as string));
    onClose();
  });
  return (
    <Dialog title="Ask a question" lead="Memory is tried first, then whoever is most likely to know." onClose={onClose}>
      <Form onSubmit={(value) => ask.mutate({ text: value("text"), about: value("about") })}>
        <Field label="Question">
          <textarea name="text" rows={3} required />
        </Field>
        <Field label="About" hint="Components that the question names are found by themselves.">
          <select name="about">
            <option value="">Any component</option>
            {components.data?.map(({ name }) => (
              <option key={name}>{name}</option>
            ))}
          </select>
        </Field>
        <Failure error={ask.error} />
        <Button type="submit" look="primary" busy={ask.isPending}>
          Ask
        </Button>
      </Form>
    </Dialog>
  );
}
