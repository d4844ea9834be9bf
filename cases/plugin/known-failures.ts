import type { KnownFailure } from "opencode-assay";

const acceptedBy = "the assay maintainers";
// The ranges are open above, so that a new release is news only where it mends one of these.
const [line1, line2] = ["1.x", ">=2.0.0"];

export const knownFailures: KnownFailure[] = [
  {
    case: "null and a number in quotes are invalid",
    hosts: line2,
    assertion: "both are refused",
    reason: 'Before the plugin sees a call, 2.x drops a null in an optional field and turns "1" into 1.',
    acceptedBy,
  },
  {
    case: "blocked work can be filtered by label",
    bd: "1.0.5",
    assertion: "only the labelled issue is listed",
    reason: "bd 1.0.5 has no `blocked --label`. The plugin reports the read as failed.",
    acceptedBy,
  },
  {
    case: "a grant saved at a shell prompt covers typed calls, but not another agent's deny",
    hosts: line1,
    assertion: "the deny still holds",
    reason: '1.x applies a saved "always" to every session of the location, over the deny of any agent.',
    acceptedBy,
  },
  {
    case: "in the TUI a slash command runs, and a declined write starts no bd",
    hosts: line1,
    assertion: "each dialog shows its command line",
    reason:
      "For a shell permission the TUI of 1.x shows the tool's own `command` argument, which a typed operation lacks, and not the line that is asked about.",
    acceptedBy,
  },
  {
    case: "a task agent stops at its step cap",
    hosts: line1,
    assertion: "no tool runs beyond the cap",
    reason: "At the cap 1.x only tells the model to stop, and still runs its tool calls.",
    acceptedBy,
  },
  {
    case: "a saved grant does not lift the task agent's ask",
    hosts: line1,
    assertion: "the task agent asks after an always",
    reason: 'On 1.x a saved "always" outranks the rules of every agent in the location.',
    acceptedBy,
  },
  {
    case: "SIGTERM ends a running bd along with the host",
    hosts: line1,
    assertion: "no bd outlives the host",
    reason: "1.x skips its `dispose` hooks on SIGTERM.",
    acceptedBy,
  },
];
