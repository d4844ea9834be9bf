import { basename } from "node:path";
import { awaitGone, endAll, findOwned, type Process } from "../../sandbox/processes.js";

/** Warm hosts are ended here. Anything else that is still running was started by a case, outside any sandbox. */
export async function sweep(scratch: string): Promise<{ stragglers: string[]; survivors: string[] }> {
  const owner = basename(scratch);
  const ancestors = new Set([1, process.ppid]);
  const all = (): Process[] => findOwned(owner).filter(({ pid }) => !ancestors.has(pid));
  // Before Vite 8, which a project's own vitest 3 can bring in, this process keeps an esbuild service running.
  const isEsbuild = ({ parent, command }: Process) => parent === process.pid && /esbuild\S* --service=/.test(command);
  await endAll(() => [...findOwned(`${owner}/hosts`), ...all().filter(isEsbuild)]);
  const stragglers = await awaitGone(all, 2000);
  const commands = (found: Process[]): string[] => found.map(({ command }) => command);
  return { stragglers: commands(stragglers), survivors: commands(await endAll(all)) };
}
