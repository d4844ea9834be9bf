import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { LedgerError } from "./errors.js";
import { LEDGER_FILE } from "./layout.js";
import { type Ledger, readRecords } from "./read.js";
import type { Draft, RecordOf } from "./records.js";
import type { Summary } from "./summary.js";
import { LedgerWriter } from "./writer.js";

export interface Shard {
  ledger: Ledger;
  summary: Summary;
}

/** Joins verified shards into one sealed ledger in an empty folder, and returns its head. */
export function mergeShards(shards: Shard[], folder: string): string {
  requireOneRun(shards);
  const writer = new LedgerWriter(folder);
  writer.append(mergedRun(shards));
  const written = new Set<string>();
  for (const [index, { ledger, summary }] of shards.entries()) {
    const { head, run, blobs } = summary;
    for (const blob of blobs.keys()) writer.putFile(ledger.blobPath(blob));
    writer.append({
      type: "shard",
      head,
      part: run.selection.shard,
      ledger: writer.putFile(join(ledger.folder, LEDGER_FILE)),
    });
    const rename = (id: string) => `${index + 1}.${id}`;
    for (const { seq: _seq, prev: _prev, ...draft } of readRecords(ledger.folder)) {
      if (draft.type === "event" && draft.event.kind === "shows") draft.event.recording = rename(draft.event.recording);
      if (draft.type === "event") writer.append({ ...draft, id: rename(draft.id) });
      else if (draft.type === "result") writer.append({ ...draft, id: rename(draft.id), shard: draft.shard ?? head });
      else if (draft.type === "cleanup") writer.append(draft);
      else if (!["run", "end", "seal"].includes(draft.type) && !written.has(JSON.stringify(draft))) {
        written.add(JSON.stringify(draft));
        writer.append(draft);
      }
    }
    // The merged ledger's seal and clean-up must not vouch for a shard that has none.
    if (!summary.sealed || !summary.cleanup) {
      const message = `the shard ${run.selection.shard ?? head} has no ${summary.sealed ? "record of its clean-up" : "seal"}.`;
      writer.append({ type: "problem", cause: "interrupted", message });
    }
  }
  return writer.seal();
}

/** What all shards of one run agree on, by name. A shard need not have met every subject or file. */
function inputsOf({ run, subjects, sources }: Summary): [string, unknown][] {
  return [
    ...subjects.flatMap(({ suites, archive, dependencies }) =>
      suites.flatMap((suite): [string, unknown][] => [
        [`the subject of the suite "${suite}"`, archive.blob],
        [`the dependencies of the subject of the suite "${suite}"`, dependencies?.blob],
      ]),
    ),
    ["the lock", run.lock],
    ["the version of assay", run.harness.version],
    ["the commit", run.project.commit],
    ["the declared suites, files or matrix", run.suites],
    ["the requirements", run.requirements],
    ["what is optional", run.optional],
    ["the known failures", run.knownFailures],
    ["the policy", run.policy],
    ["--watch, --coverage or -u", run.modes],
    ...sources.map(({ path, content }): [string, unknown] => [`the file ${path}`, content.blob]),
  ];
}

function requireOneRun(shards: Shard[]): void {
  const refuse = (message: string) =>
    new LedgerError("mismatch", message, "Merge the shards of one run, each once: one commit, one config, one lock.");
  const inputs = new Map<string, { value: unknown; path: string }>();
  const parts = new Map<string, string>();
  for (const { ledger, summary } of shards) {
    for (const [name, value] of inputsOf(summary)) {
      const first = inputs.get(name) ?? { value, path: ledger.path };
      if (!isDeepStrictEqual(first.value, value)) throw refuse(`${first.path} and ${ledger.path} differ in ${name}.`);
      inputs.set(name, first);
    }
    const { selection, platform } = summary.run;
    const part = selection.shard ? [JSON.stringify([selection, platform])] : [];
    for (const name of [summary.head, ...summary.shards.map(({ head }) => head), ...part]) {
      if (parts.has(name)) throw refuse(`${parts.get(name)} and ${ledger.path} hold the same shard.`);
      parts.set(name, ledger.path);
    }
  }
}

/** Where shards differ in how well they ran, the merged run claims the least. */
function mergedRun(shards: Shard[]): Draft<RecordOf<"run">> {
  const runs = shards.map(({ summary }) => summary.run);
  const { seq: _seq, prev: _prev, ...first } = runs[0] as RecordOf<"run">;
  const distinct = (of: (run: RecordOf<"run">) => string | string[]) => [...new Set(runs.flatMap(of))];
  const union = (key: "files" | "hosts" | "bd") =>
    runs.some(({ selection }) => selection[key].length === 0) ? [] : distinct(({ selection }) => selection[key]);
  const clean = (key: "harness" | "project") => first[key].clean && runs.every((run) => run[key].clean);
  return {
    ...first,
    command: "merge",
    startedAt: distinct((run) => run.startedAt).sort()[0] ?? first.startedAt,
    harness: { ...first.harness, clean: clean("harness") },
    project: { ...first.project, clean: clean("project") },
    platform: distinct((run) => run.platform).join(", "),
    node: distinct((run) => run.node).join(", "),
    isolation:
      (["process", "inner-layer", "outer-layer", "seatbelt"] as const).find((weak) =>
        runs.some(({ isolation }) => isolation === weak),
      ) ?? "namespace",
    selection: {
      files: union("files"),
      hosts: union("hosts"),
      bd: union("bd"),
      name: distinct(({ selection }) => selection.name ?? []).join("|") || null,
      shard: null,
    },
  };
}
