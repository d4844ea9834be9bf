import { createParser, type EventSourceMessage } from "eventsource-parser";
import { parseArguments } from "../dialects/codec.js";

type Fields = Record<string, unknown>;

/** A string of an event that continues the one of the same name in earlier events. */
interface Piece {
  name: string;
  holder: Fields;
  field: string;
}

/**
 * Moves the pieces of each streamed text, thought and tool input into the first event that had one. A model sends a
 * path or a key token by token, and only a whole one can be redacted, or mapped to the next run's sandbox.
 */
export function joinDeltas(stream: string): string {
  const events: (EventSourceMessage & { value: unknown })[] = [];
  createParser({ onEvent: (event) => events.push({ ...event, value: parseArguments(event.data) }) }).feed(
    `${stream}\n\n`,
  );
  const firsts = new Map<string, Fields>();
  const callIds = new Map<string, unknown>();
  for (const { name, holder, field } of events.flatMap(({ value }) => piecesOf(fields(value), callIds))) {
    const first = firsts.get(name);
    if (!first) firsts.set(name, holder);
    else [first[field], holder[field]] = [`${first[field]}${holder[field]}`, ""];
  }
  const frames = events.map(({ event, data, value }) => {
    const lines = (typeof value === "object" && value ? JSON.stringify(value) : data).replaceAll("\n", "\ndata: ");
    return `${event ? `event: ${event}\n` : ""}data: ${lines}\n\n`;
  });
  // Events that were emptied mostly repeat each other.
  return frames.filter((frame, index) => frame !== frames[index - 1]).join("") || stream;
}

function piecesOf(event: Fields, callIds: Map<string, unknown>): Piece[] {
  const { type, index, item_id, content_index, summary_index } = event;
  const responses = piecesIn(event, ["delta"], [type, item_id, content_index, summary_index].join());
  const messages = piecesIn(fields(event.delta), ["text", "thinking", "partial_json"], `block ${index}`);
  const chat = list(event.choices).flatMap((choice) => {
    const delta = fields(choice.delta);
    const calls = list(delta.tool_calls).flatMap((call) => {
      // Some services give every call the index 0, and only a new id tells them apart.
      const slot = `${choice.index} ${call.index}`;
      if (call.id) callIds.set(slot, call.id);
      return piecesIn(fields(call.function), ["arguments"], `call ${slot} ${callIds.get(slot)}`);
    });
    return [...piecesIn(delta, ["content", "reasoning", "reasoning_content"], `choice ${choice.index}`), ...calls];
  });
  const parts = list(event.candidates).flatMap(({ content }) => list(fields(content).parts));
  const gemini = parts.flatMap((part) => piecesIn(part, ["text"], `thought ${part.thought}`));
  return [...responses, ...messages, ...chat, ...gemini];
}

const piecesIn = (holder: Fields, names: string[], place: string): Piece[] =>
  names.flatMap((field) =>
    typeof holder[field] === "string" && holder[field] ? { name: `${place} ${field}`, holder, field } : [],
  );

const fields = (value: unknown): Fields => (typeof value === "object" && value !== null ? (value as Fields) : {});
const list = (value: unknown): Fields[] => (Array.isArray(value) ? value.map(fields) : []);
