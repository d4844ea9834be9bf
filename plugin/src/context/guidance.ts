export type Audience = "primary" | "task-agent";

/** How this request can reach Beads. `code-mode` and `tools` are the typed operations on 2.x and on 1.x. */
export type Capability = "code-mode" | "tools" | "shell" | "none" | "unknown";

/** A task agent's system prompt covers ownership and scope, and it does not delegate. */
export function guidance(audience: Audience, capability: Capability): string {
  const forAll = [cli, capabilities[capability], continuity];
  return (audience === "primary" ? [...forAll, ownership, scope, delegation] : forAll).join("\n\n");
}

const cli =
  "CLI: Beads is this project's issue tracker, and `bd` is its command. The context above, from `bd prime`, is the " +
  "workflow reference; `bd <command> --help` gives syntax. Validate work before you close its issue. Whatever " +
  "prime's checklist says, do not commit, push or sync unless the user or the repository's instructions ask for it.";

export const capabilities: Record<Capability, string> = {
  "code-mode":
    "Capability: typed operations are offered inside `execute`, as `tools.beads.<name>`; " +
    '`search({namespace: "beads"})` lists them. Permissions may filter out single operations. Prefer them, and run ' +
    "`bd` in the shell for the rest. The shell cannot be called inside `execute`.",
  tools:
    "Capability: typed operations are offered as the `beads_*` tools. Permissions may block single operations. " +
    "Prefer them, and run `bd` in the shell for the rest.",
  shell: "Capability: shell only. This request has no typed operations, so run `bd` in the shell, with `--json`.",
  none:
    "Capability: neither typed operations nor a shell. If the task needs Beads, report that you cannot reach it, " +
    "and stop.",
  unknown:
    "Capability: unknown. Use typed Beads operations if your tools include them, or else `bd` in the shell. With " +
    "neither, report that you cannot reach Beads, and stop.",
};

const continuity =
  "Continuity: after any break, re-read the issue and the relevant memory. Append a checkpoint note at each real " +
  "turning point, not at every step. Memory is for proven, reusable findings. Only bd's answer proves a write: " +
  "inspect before you repeat an uncertain one. Never work around a hold or a denial.";

const ownership =
  "Ownership: pass `--actor` with your actor on every `bd` write in the shell. `created_by` is who filed an issue, " +
  "`owner` who answers for it, and `assignee` who holds the claim; none implies another. A parent, a child, a new " +
  "session and a switched agent are all different actors, and bd may refuse to close another's issue. A claim moves " +
  "only by deliberate handoff: the holder closes the issue, or reassigns it in the shell " +
  "(`bd update <id> --assignee <new actor>`) before it returns. Otherwise the user decides. When the user " +
  "tells you to take an issue over, reassign it to your own actor in the same way.";

const scope =
  "Scope: analysis changes nothing. An exact assignment ends with that issue; never substitute another. Go on to " +
  "further issues only in a batch that the user authorised: ready does not mean assigned. Read the issue, claim it, " +
  "and stop unless the claim is acknowledged. Append checkpoints and validate. Close only with evidence and the " +
  "right to close. Report side findings, or file them unassigned with `discovered-from`; never start them. Stop on " +
  "a denial, a cancellation, or a decision that is someone else's. Start no background or nested agents for this work.";

const delegation =
  "Delegation: handing work to `beads-task-agent` is optional, and blocks until it returns. Tell it the scope, who " +
  "closes, the evidence that you want, and when to stop. An empty, failed, cancelled or late return is not completion.";
