import type { Operation } from "./inputs.js";

export const namespaceDescription =
  "Typed operations on this project's Beads issue tracker and memory. Check `status` in every result.";

const unproven = "If `uncertain`, read back before repeating.";

// No description may use the word for the host's command tool: a search for that tool must not find these.
export const descriptions: Record<Operation, string> = {
  find:
    "List Beads issues by view. `complete` covers only this query: false is truncated, null is unknown. `ready` omits " +
    "issues in progress. `list` and `search` omit closed ones unless `status` asks for them, and `search` looks only " +
    "at titles and ids. An empty `blocked` does not prove that work is unblocked.",
  get:
    "Read up to 25 Beads issues, with notes, acceptance and dependencies. Comments and dependents are only counted, " +
    "unless `include` names them. If `partial`, the ids in `failed` were not read.",
  edges:
    "List one Beads issue's direct dependency edges, at most 50. `complete` is false if capped, else null (unknown): " +
    "an empty result does not prove that work is unblocked.",
  memories: "List the project's Beads memories as a map from key to text.",
  recall:
    "Read one Beads memory by its exact key. `missing` means that it does not exist; `failed`, that nothing is known.",
  claim: `Take a Beads issue: assign it to yourself and set it in progress, atomically. Start work only if \`acknowledged\`. ${unproven}`,
  note: `Append a checkpoint to a Beads issue's notes, keeping the earlier ones. ${unproven}`,
  update: `Change a Beads issue's status, priority or labels. It neither claims nor closes. ${unproven}`,
  close: `Close a Beads issue whose work is validated. If \`reasonRecorded\` is false, bd kept an earlier reason. ${unproven}`,
  create:
    "File a new, unassigned Beads issue. With `discoveredFrom`, only `linked: true` shows that the edge exists. " +
    "If `uncertain`, search for the title before repeating.",
  remember: `Store a proven, reusable finding as a Beads memory, replacing any under that key. ${unproven}`,
};
