import { useMutation, useQuery } from "@/api/hooks";
import { useViewer } from "@/api/viewer";
import { write } from "@/api/write";
import { graphql } from "@/generated";
import type { SlackState, SlackStatusQuery } from "@/generated/graphql";
import { Action } from "@/ui/Action";
import { Field } from "@/ui/controls";
import { words } from "@/ui/format";
import { Card, Section } from "@/ui/layout";
import { Badge, Person, Time, type Tone } from "@/ui/marks";
import { Callout, Failure, Loaded } from "@/ui/states";

const STATUS = graphql(`
  query SlackStatus {
    slack { state workspace problem enabledForMe myAddresses unreachable { person { id name } problem at } }
  }
`);

const CONNECT = graphql(`
  mutation ConnectSlack($input: ConnectSlackInput!) {
    connectSlack(input: $input) { receipt { ...Verdict } }
  }
`);

const DISCONNECT = graphql(`
  mutation DisconnectSlack($input: DisconnectSlackInput!) {
    disconnectSlack(input: $input) { receipt { ...Verdict } }
  }
`);

const SWITCH = graphql(`
  mutation SetSlackMessages($input: SetSlackMessagesInput!) {
    setSlackMessages(input: $input) { receipt { ...Verdict } }
  }
`);

const TONES: Record<SlackState, Tone> = {
  OFF: "plain",
  CHECKING: "info",
  WORKING: "good",
  DELAYED: "warn",
  STOPPED: "bad",
};

type Status = SlackStatusQuery["slack"];

export function Slack() {
  const { isAdmin } = useViewer();
  const query = useQuery(STATUS, {});
  return (
    <Loaded query={query}>
      {({ slack }) => (
        <>
          {isAdmin && <Connection slack={slack} />}
          <MyMessages slack={slack} />
        </>
      )}
    </Loaded>
  );
}

function Connection({ slack }: { slack: Status }) {
  const isOff = slack.state === "OFF";
  const actions = (
    <>
      <Action
        verb="Connect"
        text={isOff ? "Connect" : "Replace the token"}
        title={isOff ? "Connect Slack" : "Replace the token"}
        lead="Create a Slack app from the manifest in Mycelium's manual, and install it in your workspace."
        send={(value) => write(CONNECT, { input: { token: value("token") } }, { quiet: true })}
      >
        <Field label="Bot token" hint="It starts with xoxb-. It is stored encrypted, and never shown again.">
          <input name="token" type="password" autoComplete="off" required />
        </Field>
      </Action>
      {!isOff && (
        <Action
          danger
          verb="Disconnect"
          title="Disconnect Slack"
          lead="Everyone's messages stop, and the token is erased."
          send={() => write(DISCONNECT, { input: {} })}
        />
      )}
    </>
  );
  return (
    <Card
      title="Slack"
      lead="A question, a turn or a breaking notice that waits for someone with no live agent becomes a direct message."
      actions={actions}
    >
      <div className="row">
        <Badge tone={TONES[slack.state]}>{words(slack.state)}</Badge>
        {slack.workspace}
      </div>
      {slack.problem && <Callout tone={slack.state === "STOPPED" ? "bad" : "warn"}>{slack.problem}</Callout>}
      {slack.unreachable.length > 0 && (
        <Section title="Could not be reached">
          <ul className="list">
            {slack.unreachable.map(({ person, problem, at }) => (
              <li key={person.id} className="row">
                <Person name={person.name} />
                <span className="small">{problem}</span>
                <span className="muted small">
                  <Time at={at} />
                </span>
              </li>
            ))}
          </ul>
        </Section>
      )}
    </Card>
  );
}

function MyMessages({ slack }: { slack: Status }) {
  const viewer = useViewer();
  const set = useMutation(SWITCH);
  const problem = slack.unreachable.find(({ person }) => person.id === viewer.id)?.problem;
  const addresses = slack.myAddresses.join(", ");
  return (
    <Card title="Your Slack messages" lead="For hidden things you get only the kind and a link.">
      <label className="row">
        <input
          type="checkbox"
          checked={set.isPending ? set.variables.input.enabled : slack.enabledForMe}
          onChange={(event) => set.mutate({ input: { enabled: event.target.checked } })}
        />
        Message me when something waits for me, or for a named agent that I own
      </label>
      <Failure error={set.error} />
      <p className="muted small">
        {addresses
          ? `Your account is found by ${addresses}.`
          : "You have no e-mail address here. An admin can add one to your aliases."}
        {slack.state === "OFF" && " Your org has not connected Slack."}
      </p>
      {problem && !viewer.isAdmin && <Callout tone="warn">Your last message was not sent. {problem}</Callout>}
    </Card>
  );
}
