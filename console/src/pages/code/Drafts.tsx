import { NotebookPen } from "lucide-react";
import { useState } from "react";
import { usePages } from "@/api/hooks";
import { useViewer } from "@/api/viewer";
import { write } from "@/api/write";
import { graphql } from "@/generated";
import type { MyDraftsQuery } from "@/generated/graphql";
import { Button } from "@/ui/controls";
import { FileLink } from "@/ui/FileLink";
import { FormDialog } from "@/ui/FormDialog";
import { Card } from "@/ui/layout";
import { Badge, Time } from "@/ui/marks";
import { Empty } from "@/ui/states";
import { discardTyping } from "@/ui/typing";
import { CompleteDraft } from "./CompleteDraft";
import { List } from "./List";

const DRAFTS = graphql(`
  query MyDrafts($after: String) {
    drafts(first: 10, after: $after) {
      nodes {
        id project command error createdAt expiresAt
        session { task visibility visibleToTeam { name } }
        anchors { path deadEnd }
      }
      pageInfo { hasNextPage endCursor }
    }
  }
`);

const DISCARD = graphql(`
  mutation DiscardDraft($input: DiscardDraftInput!) {
    discardDraft(input: $input) { receipt { ...Verdict } }
  }
`);

export type Draft = MyDraftsQuery["drafts"]["nodes"][number];

export function Drafts() {
  const pages = usePages(DRAFTS, {}, (result) => result.drafts);
  const { canWrite } = useViewer();
  // The dialogs are not in the draft's row, so that they stay open if the agent completes the draft first.
  const [chosen, setChosen] = useState<{ draft: Draft; to: "complete" | "discard" }>();
  const close = () => setChosen(undefined);
  return (
    <Card title="My drafts" lead="Fixes that your agents made and nobody has described. Only you see them.">
      <div className="stack">
        <List
          pages={pages}
          none={
            <Empty icon={NotebookPen} title="No drafts">
              Hooks save one when a failing test or build passes after your agent's edits.
            </Empty>
          }
        >
          {(draft) => (
            <li key={draft.id} className="stack tight">
              <div className="row spread">
                <span className="prose">
                  <code>{draft.command}</code> failed, and then passed
                </span>
                {canWrite && (
                  <span className="row">
                    <Button small look="primary" onClick={() => setChosen({ draft, to: "complete" })}>
                      Complete
                    </Button>
                    <Button small look="danger" onClick={() => setChosen({ draft, to: "discard" })}>
                      Discard
                    </Button>
                  </span>
                )}
              </div>
              <pre>{draft.error}</pre>
              <Files of={draft} />
              <span className="muted small prose">
                <Time at={draft.createdAt} /> · {draft.project}
                {draft.session && ` · in the session “${draft.session.task}”`} · deleted <Time at={draft.expiresAt} />
              </span>
            </li>
          )}
        </List>
      </div>
      {chosen?.to === "complete" && <CompleteDraft draft={chosen.draft} onClose={close} />}
      {chosen?.to === "discard" && (
        <FormDialog
          title="Discard this draft?"
          lead="Its error and its link to the fix are deleted for good."
          verb="Discard"
          danger
          send={async () => {
            await write(DISCARD, { input: { draftId: chosen.draft.id } });
            discardTyping(`draft:${chosen.draft.id}`);
          }}
          onClose={close}
        >
          <pre>{chosen.draft.error}</pre>
        </FormDialog>
      )}
    </Card>
  );
}

function Files({ of }: { of: Draft }) {
  const paths = new Set(of.anchors.filter((anchor) => !anchor.deadEnd).map((anchor) => anchor.path));
  return (
    <span className="row small">
      <span className="muted">Fixed in</span>
      {[...paths].map((path) => (
        <FileLink key={path} project={of.project} path={path} />
      ))}
      {of.anchors.some((anchor) => anchor.deadEnd) && <Badge>With dead ends</Badge>}
    </span>
  );
}
