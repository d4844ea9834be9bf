import { createParser } from "eventsource-parser";
import { z } from "zod";
import type { Relayed } from "../answers.js";
import { parseArguments } from "../dialects/codec.js";

const count = z.number().nonnegative().optional().catch(undefined);
const word = z.string().optional().catch(undefined);

const usage = z.object({
  prompt_tokens: count,
  completion_tokens: count,
  input_tokens: count,
  output_tokens: count,
  cache_read_input_tokens: count,
  cache_creation_input_tokens: count,
  totalTokenCount: count,
});

const error = z.preprocess(
  (value) => (typeof value === "string" ? { message: value } : value),
  z.object({ type: word, code: word, message: word }),
);

// Chat and Gemini have these at the top of an event, Responses under `response`, and Messages at the top or under `message`.
const counts = usage.optional().catch(undefined);
const carrier = z.object({ usage: counts, usageMetadata: counts, error: error.optional().catch(undefined) });
const nested = carrier.optional().catch(undefined);
const event = carrier.extend({ response: nested, message: nested }).catch({});

export interface Inspection {
  /** Input and output together, where the response states them. */
  tokens: number | undefined;
  error: z.infer<typeof error> | undefined;
}

/** Reads the usage and the error of a response, in any dialect, streamed or not. */
export function inspect({ body }: Pick<Relayed, "body">): Inspection {
  const documents = [body];
  createParser({ onEvent: ({ data }) => documents.push(data) }).feed(`${body}\n\n`);
  const carriers = documents
    .map((text) => event.parse(parseArguments(text)))
    .flatMap((parsed) => [parsed, parsed.response, parsed.message]);
  // A later figure is a running total, which replaces the earlier one.
  const totals = new Map<string, number>();
  for (const [name, value] of carriers.flatMap((found) => Object.entries(found?.usage ?? found?.usageMetadata ?? {}))) {
    if (value !== undefined) totals.set(name, Math.max(value, totals.get(name) ?? 0));
  }
  return {
    tokens: totals.size > 0 ? [...totals.values()].reduce((sum, value) => sum + value) : undefined,
    error: carriers.find((found) => found?.error)?.error,
  };
}
