import { type LiveModel, recordedModel, relayedModel } from "../../providers/index.js";
import type { CaseRun } from "./case-run.js";

const recorded = new WeakMap<CaseRun, LiveModel>();

/** What answers the `live()` steps of a case's projects. Only a live suite has one. */
export function liveModelFor(caseRun: CaseRun): LiveModel | undefined {
  const { socket, recording } = caseRun.context.live ?? {};
  if (socket) return relayedModel(socket);
  if (recording && !recorded.has(caseRun)) recorded.set(caseRun, playBack(caseRun));
  return recorded.get(caseRun);
}

// The projects of a trial share its recording, so only at the trial's end is a reply known to be left over.
function playBack(caseRun: CaseRun): LiveModel {
  const { context, journal } = caseRun;
  const replies = context.live?.recording?.[journal.attempt - 1] ?? [];
  const model = recordedModel(replies, (text) => journal.restore(text));
  caseRun.defer(async () => {
    const left = model.unused();
    if (left.length > 0) caseRun.trip("unused-step", left.join(" "));
  });
  return { ask: model.ask, unused: () => [] };
}
