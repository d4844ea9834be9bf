import { type LiveModel, recordedModel, relayedModel } from "../../providers/index.js";
import type { Trial } from "./trial.js";

const recorded = new WeakMap<Trial, LiveModel>();

/** What answers the `live()` steps of a case's projects. Only a live suite has one. */
export function liveModelFor(trial: Trial): LiveModel | undefined {
  const { socket, recording } = trial.context.live ?? {};
  if (socket) return relayedModel(socket);
  if (recording && !recorded.has(trial)) recorded.set(trial, playBack(trial));
  return recorded.get(trial);
}

// The projects of a trial share its recording, so only at the trial's end is a reply known to be left over.
function playBack(trial: Trial): LiveModel {
  const { context, journal } = trial;
  const replies = context.live?.recording?.[journal.attempt - 1] ?? [];
  const model = recordedModel(replies, (text) => journal.restore(text));
  trial.defer(async () => {
    const left = model.unused();
    if (left.length > 0) trial.trip("unused-step", `No request took ${left.join(", ")}.`);
  });
  return { ask: model.ask, unused: () => [] };
}
