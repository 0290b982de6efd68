import { useState } from "react";
import { useAction } from "@/api/hooks";
import { write } from "@/api/write";
import { graphql } from "@/generated";
import { Button, Form } from "@/ui/controls";
import { Failure } from "@/ui/states";

const ANSWER = graphql(`
  mutation Answer($input: AnswerInput!) {
    answer(input: $input) { receipt { ...Verdict } }
  }
`);

export interface Reply {
  questionId: string;
  known: boolean;
  text: string | null;
}

export function ReplyForm({ questionId, onSent }: { questionId: string; onSent?: (reply: Reply) => void }) {
  const [draft, setDraft] = useState("");
  const reply = useAction(async (known: boolean) => {
    const input = { questionId, known, text: draft.trim() || null };
    await write(ANSWER, { input });
    onSent?.(input);
  });
  return (
    <Form className="stack tight" onSubmit={() => reply.mutate(true)}>
      <textarea
        aria-label="Your answer"
        placeholder="Your answer"
        rows={2}
        required
        value={draft}
        onChange={(event) => setDraft(event.target.value)}
      />
      <Failure error={reply.error} />
      <div className="row">
        <Button type="submit" look="primary" small busy={reply.isPending}>
          Answer
        </Button>
        <Button small busy={reply.isPending} onClick={() => reply.mutate(false)}>
          I don't know
        </Button>
      </div>
    </Form>
  );
}
