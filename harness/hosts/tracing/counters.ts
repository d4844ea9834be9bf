// The function below is pasted into each instrumented file and runs inside the host, so it uses nothing around it.

/** Names the file to which a host's counts are appended. */
export const COUNTS_VARIABLE = "ASSAY_COVERAGE_COUNTS";

/** A line of that file: how much each of istanbul's counters has grown since the last line for this path. */
export interface Counts {
  path: string;
  s: Record<string, number>;
  f: Record<string, number>;
  b: Record<string, number[]>;
}

/**
 * Stands in for the global object in istanbul's code. Hosts run no exit handlers and are often killed, so counts are
 * written as soon as the plugin's code yields.
 */
export function coverageScope(variable: string): object {
  const file = process.env[variable];
  const store: Record<string, unknown> = {};
  const set = (_: object, path: string, { s, f, b, hash }: Counts & { hash: string }): boolean => {
    let isDue = false;
    const flush = (): void => {
      isDue = false;
      const counted = <Value>(counters: Record<string, Value>): Record<string, Value> =>
        Object.fromEntries(Object.entries(counters).filter(([, count]) => [count].flat().some(Boolean)));
      const counts = { path, s: counted(s), f: counted(f), b: counted(b) };
      try {
        if (file) process.getBuiltinModule("node:fs").appendFileSync(file, `${JSON.stringify(counts)}\n`);
      } catch {
        // The sandbox is being deleted. That must not become an error of the plugin's.
      }
      for (const key of Object.keys(counts.s)) s[key] = 0;
      for (const key of Object.keys(counts.f)) f[key] = 0;
      for (const key of Object.keys(counts.b)) b[key]?.fill(0);
    };
    const touched = (counters: object) => (): object => {
      if (!isDue) queueMicrotask(flush);
      isDue = true;
      return counters;
    };
    const getters = { s: { get: touched(s) }, f: { get: touched(f) }, b: { get: touched(b) } };
    store[path] = Object.defineProperties({ hash }, getters);
    return true;
  };
  return { __coverage__: new Proxy(store, { set }) };
}
