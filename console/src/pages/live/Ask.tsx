import { useNavigate } from "react-router";
import { write } from "@/api/write";
import { graphql } from "@/generated";
import { Field, type Values } from "@/ui/controls";
import { FormDialog } from "@/ui/FormDialog";
import { questionPath } from "@/ui/paths";
import { useComponents } from "./org";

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
  const ask = async (value: Values) => {
    const [text, about, skipMemory] = [value("text"), value("components"), Boolean(value("skipMemory"))];
    const result = await write(ASK, { input: { text, components: about ? [about] : [], skipMemory } });
    navigate(questionPath(result.ask.question?.id as string));
  };
  return (
    <FormDialog
      title="Ask a question"
      lead="Memory is tried first, then whoever is most likely to know."
      verb="Ask"
      keep="ask"
      send={ask}
      onClose={onClose}
    >
      <Field label="Question">
        <textarea name="text" rows={3} required />
      </Field>
      <Field label="About" hint="Components that the question names are found by themselves.">
        <select name="components">
          <option value="">Any component</option>
          {components.data?.map(({ name }) => (
            <option key={name}>{name}</option>
          ))}
        </select>
      </Field>
      <label className="row small">
        <input type="checkbox" name="skipMemory" /> Ask people even if memory has an answer
      </label>
    </FormDialog>
  );
}
