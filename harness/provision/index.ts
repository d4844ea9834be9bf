export { provideBd } from "./binaries/bd.js";
export { provideHost, publishedHosts, resolveHostSpecs } from "./binaries/host.js";
export { type Lock, loadLock, newestOfEachLine, pinnedHosts } from "./binaries/lock.js";
export { provideNode } from "./binaries/node.js";
export { cacheFolder } from "./cache/cache.js";
export { prepareSubject } from "./packages/subject.js";
export { SubjectError } from "./packages/subject-error.js";
export type { Binary, Progress, Subject, Unavailable } from "./types.js";
