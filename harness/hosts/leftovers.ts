import { awaitGone, endAll, type Process } from "../sandbox/processes.js";

/** How long a process gets to end by itself once its project is released. */
const GRACE_MS = 2000;

/** Ends the processes that do not end by themselves, and gives their command lines. */
export async function endLeftovers(find: () => Process[]): Promise<string[]> {
  if (find().length === 0) return [];
  // The host's own git calls can lag behind on a busy machine.
  await awaitGone(() => find().filter(({ command }) => /^(\S*\/)?git /.test(command)), 5 * GRACE_MS);
  const found = await awaitGone(find, GRACE_MS);
  await endAll(find);
  return found.map(({ command }) => command);
}
