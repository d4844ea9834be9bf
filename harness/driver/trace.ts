import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { lineOf } from "../hosts/features.js";
import { TraceReader } from "../hosts/tracing/read.js";
import type { Reports } from "../hosts/tracing/reports.js";
import { addTracing } from "../hosts/tracing/stage.js";
import type { Trace } from "../hosts/tracing/types.js";
import type { StagedPlugin } from "../hosts/types.js";
import type { Lease } from "./lease.js";

const readers = new WeakMap<Lease, TraceReader>();

/** Traces a staged plugin in every project of the case that loads it on this host. */
export function traceIn(lease: Lease, plugin: StagedPlugin, reports: Reports): void {
  const { sandbox, binary } = lease.host;
  const reader = readers.get(lease) ?? new TraceReader(join(sandbox.root, `trace-${randomUUID()}.jsonl`));
  readers.set(lease, reader);
  reader.plugins.set(plugin.name, plugin);
  addTracing(plugin, lineOf(binary.version), reader.file, reports);
}

/** Empty where no plugin is traced. */
export const traceOf = (lease: Lease, directory: string): Trace =>
  readers.get(lease)?.read(directory) ?? { registered: [], calls: [] };
