import { write } from "@/api/write";
import { graphql } from "@/generated";

const FORGET = graphql(`
  mutation ForgetMemory($input: ForgetInput!) {
    forget(input: $input) { receipt { ...Verdict } }
  }
`);

export const forget = (memoryId: string) => write(FORGET, { input: { memoryId } });
