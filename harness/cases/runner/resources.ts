import type { BinaryOptions } from "../../provision/cache/store.js";
import { type Lock, prepareSubject, provideBd, provideHost, provideNode } from "../../provision/index.js";
import type { Binary, Progress, Subject, Unavailable } from "../../provision/types.js";
import type { SuitePlan } from "./matrix.js";

/** Everything that a run needs from outside, by the spec that names it. */
export interface Resources {
  hosts: Map<string, Binary | Unavailable>;
  bd: Map<string, Binary | Unavailable>;
  subjects: Map<string, Subject>;
  node?: Binary | Unavailable;
}

export interface SupplyOptions extends BinaryOptions {
  root: string;
  lock: Lock;
  progress: Progress;
  /** Subjects that the caller has prepared already. */
  subjects?: Map<string, Subject>;
  node?: boolean;
  /** Binaries that this command has verified already. */
  verified?: Resources;
}

/** Fetches and verifies what the selected cells use, and nothing else. */
export async function gatherResources(plans: SuitePlan[], options: SupplyOptions): Promise<Resources> {
  const { root, lock, progress } = options;
  const active = plans.filter(({ selected }) => selected.files.length > 0 && selected.cells.length > 0);
  const cells = active.flatMap(({ selected }) => selected.cells);
  const packing = provideEach(
    active.flatMap(({ suite }) => [suite.subject, ...(suite.plugins ?? []).map(({ subject }) => subject)]),
    async (spec) => options.subjects?.get(spec) ?? prepareSubject(spec, { cwd: root, progress }),
  );
  const fetching = provideEach(
    cells.map(({ host }) => host),
    async (spec) => options.verified?.hosts.get(spec) ?? provideHost(spec, lock, progress, options),
  );
  const node = options.node ? provideNode(lock, progress, options) : undefined;
  // All is awaited before an error is thrown, so that nothing is cut off half-written.
  await Promise.allSettled([packing, fetching, node]);
  const [hosts, subjects] = [await fetching, await packing];
  return {
    hosts,
    subjects,
    node: await node,
    bd: await provideEach(
      cells.map(({ bd }) => bd),
      async (spec) => options.verified?.bd.get(spec) ?? provideBd(spec, lock, progress, options),
    ),
  };
}

export const isAvailable = (binary: Binary | Unavailable | undefined): binary is Binary =>
  binary !== undefined && "path" in binary;

async function provideEach<Value>(
  specs: (string | null | undefined)[],
  provide: (spec: string) => Promise<Value>,
): Promise<Map<string, Value>> {
  const provided = new Map<string, Value>();
  for (const spec of new Set(specs)) if (spec) provided.set(spec, await provide(spec));
  return provided;
}
