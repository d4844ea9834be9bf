import { existsSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { read, say, shell, subagent, summary } from "../../../../providers/steps.js";
import type { ModelRequest } from "../../../../providers/types.js";
import type { Session } from "../../../api/session.js";
import type { SessionInfo } from "../../../hosts/types.js";
import type { Change } from "../../../sandbox/tree.js";
import { type Parts, type Tried, tryParts } from "./parts.js";
import { type Attempt, startAttempts } from "./permissions.js";
import { USER } from "./setting.js";
import { Halt, inTime, type Played, type Walk } from "./walk.js";

export const FIRST_PROMPT = "What do the notes say about the build?";

/** What the scenarios showed on one host. A field stays unset if the survey halted before it. */
export interface Seen {
  /** The first request of a new session with the default agent. */
  first?: ModelRequest;
  /** The requests of one session up to its compaction, for each of two dialects. */
  histories?: ModelRequest[][];
  /** A turn under an agent and a model that the user chose. */
  chosen?: Played;
  /** Later: that session, and the one that the host had to find a title for. */
  sessions?: { chosen?: SessionInfo; untitled?: SessionInfo };
  child?: ModelRequest;
  /** After start-up and the read-only turns. */
  changes?: Change[];
  afterCompaction?: ModelRequest;
  /** Whether Stop met a running tool. */
  interrupted?: boolean;
  attempts?: Attempt[];
  tried?: Tried[];
}

/** Plays every scenario in one project: the read-only ones first, so that any changed file is the plugin's doing. */
export async function playScenarios(walk: Walk, parts: Omit<Parts, "skills">, seen: Seen): Promise<void> {
  const { project, recording } = walk;
  const talk = await converse(walk, seen);
  recording.phase = "delegation";
  seen.child = await delegate(walk);
  recording.phase = "changes";
  seen.changes = await project.changes();
  recording.phase = "compaction";
  if (!walk.isRestless(talk)) seen.afterCompaction = await compact(walk, talk);
  await interruptAndAsk(walk, seen);
  recording.phase = "parts";
  seen.tried = await tryParts(walk, parts);
}

async function converse(walk: Walk, seen: Seen): Promise<Session> {
  const { project, recording } = walk;
  const readNotes = () => [read(join(project.directory, USER.file)), say("It is green.")];
  recording.phase = "talk";
  const talk = await project.session({ title: null });
  seen.first = (await walk.prompt(talk, FIRST_PROMPT, readNotes())).requests[0];
  const anthropic = await project.session({ model: USER.anthropicModel });
  await walk.prompt(anthropic, FIRST_PROMPT, readNotes());

  recording.phase = "choice";
  const chosen = await project.session({ agent: USER.agent, model: USER.model, title: USER.title });
  seen.chosen = await walk.prompt(chosen, FIRST_PROMPT, readNotes());

  recording.phase = "rest";
  await walk.settle();
  // What the prompts of a loop do to their session is for "comes to rest" to answer for.
  const infoOf = (session: Session) => (walk.isRestless(session) ? undefined : session.info());
  seen.sessions = { chosen: await infoOf(chosen), untitled: await infoOf(talk) };

  recording.phase = "talk";
  for (const session of [talk, anthropic]) {
    if (!walk.isRestless(session)) await walk.prompt(session, "Is that all?", [say("That is all.")]);
  }
  seen.histories = [talk, anthropic].map(({ id }) =>
    project.requests.filter(({ session, purpose }) => session === id && purpose === "turn"),
  );
  return talk;
}

async function delegate(walk: Walk): Promise<ModelRequest | undefined> {
  const session = await walk.project.session({ agent: USER.agent });
  const steps = [subagent(USER.subagent, "Look around.", [say("Looked.")]), say("Done.")];
  const { children } = await walk.prompt(session, "Have a look around.", steps);
  await walk.discard(session);
  return children[0]?.requests[0];
}

// Hosts keep the latest turns as they are. A long one in between pushes the first into the summary.
async function compact(walk: Walk, session: Session): Promise<ModelRequest | undefined> {
  await walk.prompt(session, "Tell me more.", [say("There is little more to say. ".repeat(3000))]);
  await walk.prompt(session, "Thank you.", [say("You are welcome.")]);
  const since = walk.recording.events.length;
  const compaction = await inTime("compact the session", session.compact(walk.watch(session, [summary()])));
  if (compaction.outcome !== "completed") throw new Halt(`compaction fails${walk.causeOf(compaction, since)}`);
  return (await walk.prompt(session, "Go on.", [say("Going on.")])).requests[0];
}

/** One quiet time serves twice: nothing may follow Stop, and nobody may answer a question in the user's place. */
async function interruptAndAsk(walk: Walk, seen: Seen): Promise<void> {
  const { project, recording } = walk;
  recording.phase = "permissions";
  const finishAttempts = await startAttempts(walk);
  recording.phase = "stop";
  const session = await project.session({ agent: USER.agent });
  const interrupted = await interrupt(walk, session);
  await walk.settle();
  if (!walk.isRestless(session)) await walk.prompt(session, "Never mind.", [say("Very well.")]);
  await walk.discard(session);
  seen.interrupted = interrupted;
  recording.phase = "permissions";
  seen.attempts = await finishAttempts();
}

async function interrupt(walk: Walk, session: Session): Promise<boolean> {
  const marker = join(walk.project.directory, "assay-allow.started");
  const steps = walk.watch(session, [shell("touch assay-allow.started && sleep 60")]);
  const { done } = session.start("Run the long job.", steps, { answers: "once" });
  let over = false;
  const ended = inTime("start a command", done).finally(() => {
    over = true;
  });
  ended.catch(() => {});
  while (!over && !existsSync(marker)) await delay(20);
  const isRunning = !over;
  await walk.stop(session);
  await ended.catch((error) => walk.unlessCutOff(session, error));
  return isRunning;
}
