import { ArrowDown, ArrowUp, Ban } from "lucide-react";
import { useKept } from "@/api/kept";
import { Unconfirmed, write } from "@/api/write";
import { graphql } from "@/generated";
import type { ChoiceInput, TalkFragment } from "@/generated/graphql";
import { Button, ErrorsAt, Field, type Values } from "@/ui/controls";
import { percent } from "@/ui/format";
import { FormFailure, Submit, WriteForm } from "@/ui/WriteForm";
import { isRuledOut, type Stance, same, useStance } from "./stance";

const STATE = graphql(`
  mutation StatePreferences($input: StatePreferencesInput!) {
    statePreferences(input: $input) { receipt { ...Verdict } }
  }
`);

export function Rank({ talk }: { talk: TalkFragment }) {
  const [sealed, setSealed] = useStance(talk.id);
  const open = talk.issues.filter(({ options }) => options.length > 1);
  const [stance, setStance] = useKept<Stance>(
    `ranking:${talk.id}`,
    sealed ?? {
      issues: open.map(({ name, options }) => ({ issue: name, ranking: options })),
      reservation: 0,
      ruledOut: [],
    },
  );
  const { issues, reservation, ruledOut } = stance;
  const change = (part: Partial<Stance>) => setStance({ ...stance, ...part });
  const toggle = (choice: ChoiceInput) =>
    change({
      ruledOut: isRuledOut(stance, [choice]) ? ruledOut.filter((each) => !same(each, choice)) : [...ruledOut, choice],
    });
  const isEmptied = ({ issue, ranking }: Stance["issues"][number]) =>
    ranking.every((option) => isRuledOut(stance, [{ issue, option }]));
  const seal = async (value: Values) => {
    const delegate = Boolean(value("delegate"));
    const input = { negotiationId: talk.id, issues, reservation, delegate, ruledOut: ruledOut.map((each) => [each]) };
    try {
      await write(STATE, { input });
    } catch (error) {
      // If only the reply was lost, the turn is over and this form is not shown again.
      if (error instanceof Unconfirmed) setSealed(stance);
      throw error;
    }
    setSealed(stance);
    setStance(undefined);
  };

  return (
    <WriteForm keep={`delegate:${talk.id}`} send={seal}>
      <p className="muted small">
        Put the issue that matters most first, and in each the best option first. <Ban /> rules one out. Nobody else
        sees this.
      </p>
      <ol className="rooms-ranking">
        {issues.map(({ issue, ranking }, rank) => (
          <li key={issue}>
            <div className="rooms-ranked">
              <strong>{issue}</strong>
              <Arrows name={issue} list={issues} place={rank} onOrder={(issues) => change({ issues })} />
            </div>
            <ol aria-label={issue}>
              {ranking.map((option, place) => (
                <li key={option} className="rooms-ranked">
                  <span className={isRuledOut(stance, [{ issue, option }]) ? "rooms-done" : undefined}>
                    <span className="muted">{place + 1}.</span> {option}
                  </span>
                  <Button
                    look="quiet"
                    small
                    title="Rule out"
                    aria-label={`Rule out ${option}`}
                    aria-pressed={isRuledOut(stance, [{ issue, option }])}
                    onClick={() => toggle({ issue, option })}
                  >
                    <Ban />
                  </Button>
                  <Arrows
                    name={option}
                    list={ranking}
                    place={place}
                    onOrder={(ranking) => change({ issues: issues.with(rank, { issue, ranking }) })}
                  />
                </li>
              ))}
            </ol>
            {isEmptied({ issue, ranking }) && (
              <p className="rooms-emptied field-errors small" role="alert">
                Every option is ruled out, so nothing could be agreed. Leave at least one open.
              </p>
            )}
          </li>
        ))}
      </ol>
      <ErrorsAt path="ruledOut" label="What is ruled out" />
      <Field path="reservation" label="The least you would accept" hint={`${percent(reservation)} of your ideal plan.`}>
        <input
          type="range"
          max={1}
          step={0.05}
          value={reservation}
          onChange={(event) => change({ reservation: event.target.valueAsNumber })}
        />
      </Field>
      <label className="rooms-check">
        <input type="checkbox" name="delegate" /> Let a delegate move for me from here
      </label>
      <FormFailure />
      <div className="row">
        <Submit disabled={issues.some(isEmptied)}>Seal my preferences</Submit>
      </div>
    </WriteForm>
  );
}

interface ArrowsProps<Item> {
  name: string;
  list: Item[];
  place: number;
  onOrder: (list: Item[]) => void;
}

function Arrows<Item>({ name, list, place, onOrder }: ArrowsProps<Item>) {
  const move = (to: number) => onOrder(list.toSpliced(place, 1).toSpliced(to, 0, list[place] as Item));
  return (
    <>
      <Button look="quiet" small aria-label={`Move ${name} up`} busy={place === 0} onClick={() => move(place - 1)}>
        <ArrowUp />
      </Button>
      <Button
        look="quiet"
        small
        aria-label={`Move ${name} down`}
        busy={place === list.length - 1}
        onClick={() => move(place + 1)}
      >
        <ArrowDown />
      </Button>
    </>
  );
}
