import type { ModelRequest } from "../../../index.js";
import { defineCheck, type Finding } from "../define.js";
import agentsAndCommands from "../scenarios/agents-and-commands.js";
import conversation from "../scenarios/conversation.js";
import tools from "../scenarios/tools.js";
import { quote } from "../words.js";

type Request = Pick<ModelRequest, "index" | "dialect" | "body">;

/** A piece of a request, in the order in which providers cache them: tools, system text, messages. */
interface Piece {
  place: string;
  text: string;
  marked: boolean;
}

const CONTEXT_BYTES = 60;

export default defineCheck({
  name: "keeps the cache",
  order: 100,
  why: "The provider's prompt cache misses from that byte on, so users pay more and wait longer at every step.",
  expected: "each request to extend the one before it",
  remedy: "Keep the tools and the system text the same for a whole session, and put what changes into a new message.",
  mayBeDeliberate: true,
  scenarios: [conversation],
  judge({ plugin, baseline }) {
    const usual = baseline.of(conversation).histories;
    // Anthropic's history is the last, and its finding can also name the cache marker.
    const judgeAll = (histories: Request[][] = []) =>
      histories.flatMap((each, at) => judgeCache(each, usual[at] ?? [])).reverse();
    const after = (what: string, findings: Finding[]) =>
      findings.map((finding) => ({ ...finding, observed: `after ${what}, ${finding.observed}` }));
    // The first cause is enough: what changes in every session does so after use too.
    return [
      ...judgeAll(plugin.of(conversation).histories),
      ...after("the plugin's tools and commands had run", judgeAll(plugin.afterUse(conversation)?.histories)),
      ...(plugin.ifPlayed(agentsAndCommands) ?? []).flatMap(({ kind, name, later }) =>
        after(`the ${kind} ${quote(name)} had run`, judgeCache(later, [])),
      ),
      // What a tool starts may add messages of its own at any time.
      ...(plugin.ifPlayed(tools) ?? []).flatMap(({ name, later }) =>
        after(`the tool ${quote(name)} had run`, judgeCache(later.map(withoutMessages), [])),
      ),
    ].slice(0, 1);
  },
});

const withoutMessages = ({ body, ...request }: Request): Request => ({
  ...request,
  body: {
    ...body,
    messages: listOf(body.messages).filter((message) => (message as { role?: string }).role === "system"),
  },
});

/** Finds the first request of one session that does not extend the one before, where the baseline's does. */
export function judgeCache(requests: Request[], baseline: Request[]): Finding[] {
  const breaks = (all: Request[], at: number) => all[at] && all[at + 1] && findBreak(all[at], all[at + 1] as Request);
  for (let at = 0; at < requests.length - 1; at++) {
    const found = breaks(requests, at);
    if (found && !breaks(baseline, at)) return [found];
  }
  return [];
}

function findBreak(earlier: Request, later: Request): Finding | undefined {
  const [before, after] = [piecesOf(earlier), piecesOf(later)];
  const at = before.findIndex((piece, index) => piece.text !== after[index]?.text);
  const piece = before[at];
  if (!piece) return undefined;
  const [was, now] = [Buffer.from(piece.text), Buffer.from(after[at]?.text ?? "")];
  let byte = 0;
  while (byte < was.length && was[byte] === now[byte]) byte++;
  const around = (bytes: Buffer) => `…${bytes.subarray(Math.max(0, byte - CONTEXT_BYTES), byte + CONTEXT_BYTES)}…`;
  const marker = piece.marked ? ", where Anthropic's cache marker sits" : "";
  const place = `at byte ${byte} of ${piece.place}${marker}`;
  return {
    observed: `request ${later.index} first differs from request ${earlier.index} ${place}: ${around(was)} became ${around(now)}`,
    requests: [earlier.index, later.index],
    remedy: piece.place.startsWith("message")
      ? "Leave earlier messages as they were sent. Store a reminder in the history, instead of adding it to each request."
      : undefined,
  };
}

function piecesOf({ body }: Request): Piece[] {
  const messages = listOf(body.messages).flatMap((message, index) => {
    const { role, content, ...rest } = message as Record<string, unknown>;
    const place = role === "system" ? "the system text" : `message ${index + 1} (${role})`;
    const parts = [...blocksOf(content), ...(Object.keys(rest).length > 0 ? [rest] : [])];
    return parts.map((part) => pieceOf(place, { role, ...(part as object) }));
  });
  const tools = pieceOf("the tool definitions", body.tools ?? []);
  return [tools, ...blocksOf(body.system).map((block) => pieceOf("the system text", block)), ...messages];
}

// The marker moves on with every request by design, and is no part of what is cached.
function pieceOf(place: string, part: unknown): Piece {
  let marked = false;
  const text = JSON.stringify(part, (key, value) => {
    marked ||= key === "cache_control";
    return key === "cache_control" ? undefined : value;
  });
  return { place, text, marked };
}

const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
const blocksOf = (content: unknown) =>
  typeof content === "string" ? [{ type: "text", text: content }] : listOf(content);
