import { Link } from "react-router";
import { graphql } from "@/generated";
import type { GivenAnswerFragment } from "@/generated/graphql";
import { Expired, Time } from "@/ui/marks";
import { Callout } from "@/ui/states";

graphql(`
  fragment GivenAnswer on Answer { id known text at author { name } memory { id expired } }
`);

export function Answers({ of }: { of: GivenAnswerFragment[] }) {
  return of.map(
    ({ id, known, text, at, author, memory }) =>
      (known || text) && (
        <Callout key={id} tone={known ? "good" : "plain"}>
          <p className="prose">{text ?? "This answer has been forgotten."}</p>
          <p className="small">
            <strong>{author.name}</strong> · <Time at={at} />
            {memory && (
              <>
                {" · "}
                <Link to={`/memories/${memory.id}`}>Saved as a memory</Link> <Expired of={memory} />
              </>
            )}
          </p>
        </Callout>
      ),
  );
}
