import type { ReactNode } from "react";
import { write } from "@/api/write";
import { graphql } from "@/generated";
import { Field, type Values } from "@/ui/controls";
import { FormFailure, Submit, WriteForm } from "@/ui/WriteForm";
import { markUnsent } from "./unsentAnswers";

const ANSWER = graphql(`
  mutation Answer($input: AnswerInput!) {
    answer(input: $input) { receipt { ...Verdict } }
  }
`);

export interface Reply {
  questionId: string;
  known: boolean;
}

interface Props {
  question: { id: string; askedAt: string };
  /** Whether the user's reply is awaited, so that they may say that they don't know. */
  isAsked: boolean;
  onSent?: (reply: Reply) => void;
  /** Further buttons. */
  children?: ReactNode;
}

export function ReplyForm({ question, isAsked, onSent, children }: Props) {
  const send = async (value: Values) => {
    const input = { questionId: question.id, known: value("known") !== "no", text: value("text") || null };
    await write(ANSWER, { input });
    markUnsent(question, false);
    onSent?.(input);
  };
  return (
    <WriteForm className="stack tight" keep={`answer:${question.id}`} send={send}>
      <Field label="Your answer" hideLabel>
        <textarea
          name="text"
          placeholder="Your answer"
          rows={2}
          required
          onChange={(event) => markUnsent(question, event.target.value !== "")}
        />
      </Field>
      <FormFailure />
      <div className="row">
        <Submit small>Answer</Submit>
        {isAsked && (
          <Submit small look={undefined} name="known" value="no" formNoValidate>
            I don't know
          </Submit>
        )}
        {children}
      </div>
    </WriteForm>
  );
}
