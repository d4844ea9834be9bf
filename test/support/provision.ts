import { createProgress } from "../../harness/cli/progress.js";
import { loadLock, newestOfEachLine, pinnedHosts, provideBd, provideHost } from "../../harness/provision/index.js";

/** Fills the cache before any test, since a first build of bd takes longer than a test may. */
export default async function provision() {
  const [lock, progress] = [await loadLock(process.cwd()), createProgress()];
  const hosts = process.env.ASSAY_NIGHTLY ? pinnedHosts(lock) : newestOfEachLine(lock);
  for (const version of hosts) await provideHost(version, lock, progress);
  await provideBd("1.0.5", lock, progress);
}
