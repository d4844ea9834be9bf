import { attach } from "../../index.js";
import type { CaseEvent } from "../../ledger/events.js";
import type { Check } from "./define.js";
import type { Observations } from "./observations.js";
import { hostOf, type Scenario } from "./scenario.js";

/** What a check judged: the sessions of these scenarios, these kinds of event, and these requests of the main host. */
export interface Evidence extends Pick<Check, "scenarios" | "events"> {
  requests?: number[];
  /** Whether a scenario's requests are kept, and not only its prompts and calls. */
  keepsRequests(scenario: Scenario): boolean;
}

/** Puts a check's evidence into its case. */
export function attachEvidence(observations: Observations, heading: string, evidence: Evidence): void {
  for (const [host, recording] of Object.entries(observations.recordings)) {
    const scenarios = evidence.scenarios.filter((scenario) => hostOf(scenario) === host);
    if (scenarios.length === 0 && host !== "main") continue;
    const sessionsOf = (chosen: Scenario[]): Set<string | null> => {
      const ids = new Set<string | null>(chosen.flatMap((each) => observations.resultOf(each)?.sessions ?? []));
      for (const { session, parent } of recording.value.requests) if (ids.has(parent)) ids.add(session);
      return ids;
    };
    const [all, withRequests] = [sessionsOf(scenarios), sessionsOf(scenarios.filter(evidence.keepsRequests))];
    const cited = host === "main" ? (evidence.requests ?? []) : [];
    const keptRequests = new Map<number, boolean>();
    const only = (event: CaseEvent): boolean => {
      if (event.kind === "request") {
        keptRequests.set(event.index, withRequests.has(event.session) || cited.includes(event.index));
      }
      if (event.kind === "request" || event.kind === "reply") return keptRequests.get(event.index) ?? false;
      if (event.kind === "host-event") return all.has(/ses_\w+/.exec(String(event.data))?.[0] ?? "");
      return "session" in event ? all.has(event.session) : (evidence.events?.includes(event.kind) ?? false);
    };
    attach(recording, { heading: host === "main" ? heading : `${heading}, on the host "${host}"`, only });
  }
}
