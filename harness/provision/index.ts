export { provideBd } from "./bd.js";
export { cacheFolder } from "./cache.js";
export { provideHost, publishedHosts, resolveHostSpecs } from "./host.js";
export { type Lock, loadLock, newestOfEachLine, pinnedHosts } from "./lock.js";
export { provideNode } from "./node.js";
export { prepareSubject } from "./subject.js";
export { SubjectError } from "./subject-error.js";
export type { Binary, Progress, Subject, Unavailable } from "./types.js";
