import { useNavigate } from "react-router";
import { write } from "@/api/write";
import { graphql } from "@/generated";
import { Field } from "@/ui/controls";
import { FormDialog } from "@/ui/FormDialog";
import { questionPath } from "@/ui/paths";
import { useComponents } from "./org";
import { withTemporarySession } from "./sessions";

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
  const ask = async (value: (name: string) => string) => {
    const [text, about] = [value("text"), value("about")];
    const result = await withTemporarySession((sessionId) =>
      write(ASK, { input: { sessionId, text, components: about ? [about] : [] } }),
    );
    navigate(questionPath(result.ask.question?.id as string));
  };
  return (
    <FormDialog
      title="Ask a question"
      lead="Memory is tried first, then whoever is most likely to know."
      verb="Ask"
      send={ask}
      onClose={onClose}
    >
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
    </FormDialog>
  );
}
