import { type LiveModel, recordedModel, relayedModel } from "../../providers/index.js";
import type { Trial } from "./trial.js";

const opened = new WeakMap<Trial, number>();

/** What answers the `live()` steps of a case's next project. Only a live suite has one. */
export function liveModelFor(trial: Trial): LiveModel | undefined {
  const { context, journal } = trial;
  if (context.live?.socket) return relayedModel(context.live.socket);
  const project = opened.get(trial) ?? 0;
  opened.set(trial, project + 1);
  const replies = context.live?.recording?.[journal.attempt - 1]?.[project];
  return replies && recordedModel(replies.map((reply) => ({ ...reply, raw: journal.restore(reply.raw) })));
}
