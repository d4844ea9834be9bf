import { createHash } from "node:crypto";

/** The name under which one agent in one session writes to Beads, or `undefined` if either is unusable. */
export function actorOf(session: unknown, agent: unknown): string | undefined {
  if (!isIdentity(session) || !isIdentity(agent)) return undefined;
  const label = agent.replace(/[^A-Za-z0-9._-]/gu, "-").slice(0, 24);
  const digest = createHash("sha256").update(`${session}\0${agent}`).digest("hex").slice(0, 12);
  return `opencode:${label}:${digest}`;
}

function isIdentity(value: unknown): value is string {
  return typeof value === "string" && value.trim() !== "" && !value.includes("\0");
}
