import { Search, SearchX } from "lucide-react";
import type { KeyboardEvent } from "react";
import { useSearchParams } from "react-router";
import { useQuery } from "@/api/hooks";
import { graphql } from "@/generated";
import { Button, Field, Form } from "@/ui/controls";
import { Card, Page } from "@/ui/layout";
import { Empty, Loaded } from "@/ui/states";
import { Answer, Warnings } from "./Answer";
import { Recent, SaveButton } from "./Recent";
import { Steps } from "./Steps";
import { useSearch } from "./useSearch";
import { VectorOnly } from "./VectorOnly";
import "./recall.css";

const RECALL = graphql(`
  query Recall($text: String!, $approach: String) {
    recall(text: $text, approach: $approach) {
      hits { ...Found }
      warnings { ...Warning }
    }
  }
`);

export default function Recall() {
  const search = useSearch("q", "approach");
  const [text, approach] = [search.given("q"), search.given("approach")];
  return (
    <Page title="Recall" lead="Has anyone solved this before? Search as an agent does." actions={<SaveButton />}>
      <search>
        <Form className="recall-search" onSubmit={search.submit}>
          <Field label="A problem or an error">
            {/* An input would join a pasted log into one line, in which recall cannot find the error. */}
            <textarea
              {...search.input("q")}
              rows={1}
              enterKeyHint="search"
              placeholder="What is going wrong? Or paste a log"
              onKeyDown={submitOnEnter}
            />
          </Field>
          <Field label="What you mean to try (optional)">
            <input {...search.input("approach")} placeholder="Be warned if it failed before" />
          </Field>
          <Button type="submit" look="primary">
            <Search /> Recall
          </Button>
        </Form>
      </search>
      {text ? <Results text={text} approach={approach} /> : <Recent />}
    </Page>
  );
}

function submitOnEnter(event: KeyboardEvent<HTMLTextAreaElement>) {
  if (event.key !== "Enter" || event.shiftKey || event.nativeEvent.isComposing) return;
  event.preventDefault();
  event.currentTarget.form?.requestSubmit();
}

function Results({ text, approach }: { text: string; approach: string }) {
  const chosen = useSearchParams()[0].get("hit");
  const query = useQuery(RECALL, { text, approach: approach || null });
  return (
    <Loaded query={query}>
      {({ recall: { hits, warnings } }) => {
        const hit = hits.find((each) => each.memory.id === chosen) ?? hits[0];
        return (
          <div className="split">
            <div className="stack">
              <Warnings warnings={warnings} />
              {hit ? (
                <>
                  <Answer hit={hit} rank={hits.indexOf(hit) + 1} />
                  <Steps hit={hit} hits={hits} />
                </>
              ) : (
                <Card>
                  <Empty icon={SearchX} title="No fix found">
                    No usable fix is even loosely like this. Try the exact error, or save the fix once you have it.
                  </Empty>
                </Card>
              )}
            </div>
            <VectorOnly text={text} best={hits[0]} />
          </div>
        );
      }}
    </Loaded>
  );
}
