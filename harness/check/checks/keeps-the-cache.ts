import { invokesPlugin, isPlain } from "../../record/actions.js";
import { defineCheck, type Finding, type HistoryFinding } from "../../record/check.js";
import { CONVERSATION } from "../../record/recording.js";
import type { SentRequest } from "../../record/seen.js";
import { quote } from "../../record/words.js";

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
  why: "A provider caches a request only up to the first byte that differs from the last one, so users pay more and wait longer at every step.",
  expected: "each request to extend the one before it",
  remedy: "Keep the tools and the system text the same for a whole session, and put what changes into a new message.",
  mayBeDeliberate: true,
  needs: ["histories"],
  shows: [CONVERSATION],
  judge({ plugin: { seen } }) {
    const after = (what: string, [earlier, later]: SentRequest[], keeps = (_: Break) => true): Finding[] => {
      const found = earlier && later && findBreak(earlier, later);
      return found && keeps(found) ? [{ ...found, observed: `after ${what} had run, ${found.observed}` }] : [];
    };
    return [
      ...(seen["agents and commands"] ?? []).flatMap(({ kind, name, later }) =>
        after(`the ${kind} ${quote(name)}`, later),
      ),
      // What a tool starts may add messages of its own at any time.
      ...(seen.tools ?? []).flatMap(({ name, later }) =>
        after(`the tool ${quote(name)}`, later, ({ isMessage }) => !isMessage),
      ),
    ].slice(0, 1);
  },
  judgeHistory({ actions }) {
    const findings: HistoryFinding[] = [];
    let earlier: SentRequest | undefined;
    for (const [at, { action, session, requests }] of actions.entries()) {
      const soFar = actions.slice(0, at + 1).map((each) => each.action);
      // The host begins anew after any other action.
      const goesOn = action.kind === "prompt" && !requests.some(({ purpose }) => purpose !== "turn");
      const own = requests.filter((request) => request.session === session && /chat|messages/.test(request.dialect));
      for (const [step, request] of goesOn ? own.entries() : []) {
        const found = earlier && findBreak(earlier, request);
        earlier = request;
        if (!found || (found.isMessage && soFar.some(invokesPlugin))) continue;
        const part = found.isMessage ? "messages" : found.observed.includes("tool definitions") ? "tools" : "system";
        findings.push({
          ...found,
          ...{ at, key: `${step} ${part}` },
          // A plugin may shorten old results, as a long session is worth a miss. Its own tools may change its text once.
          mayBeMeant: found.isMessage ? !soFar.every(isPlain) : invokesPlugin(action),
          assertion: [
            'const [earlier, later] = project.requests.filter((each) => each.session === session.id && each.purpose === "turn")' +
              `.slice(${step - own.length - 1});`,
            `expect(later.${part}.slice(0, earlier.${part}.length)).toEqual(earlier.${part});`,
          ],
        });
      }
      if (!goesOn || invokesPlugin(action)) earlier = undefined;
    }
    return findings;
  },
});

interface Break extends Finding {
  isMessage: boolean;
  isClearest: boolean;
}

export function findBreak(earlier: SentRequest, later: SentRequest): Break | undefined {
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
    sessions: [later.session],
    isClearest: piece.marked,
    isMessage: piece.place.startsWith("message"),
    remedy: piece.place.startsWith("message")
      ? "Leave earlier messages as they were sent. Store a reminder in the history, instead of adding it to each request."
      : undefined,
  };
}

function piecesOf({ body }: SentRequest): Piece[] {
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
