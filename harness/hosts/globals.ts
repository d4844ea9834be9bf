/** From the host's home. The pool does not use a host again once a file that it started with has changed. */
export const CHANGED_GLOBALS = "../changed-globals.txt";

/**
 * Source for a plugin of assay's that a host imports before any other. It defines `noteChangedGlobals()`, which names
 * in that file what differs by then in `globalThis`, `process.env` and the working folder.
 *
 * The proxies with which assay traces a plugin are no change.
 *
 * Globals are not put back: a dependency that set one when it was imported stays loaded, and would not set it again.
 */
export const WATCH_GLOBALS: string = `const noteChangedGlobals = (globalThis[Symbol.for("assay.globals")] ??= (() => {
  const isOurs = (key) => key === "~effect/Fiber/currentFiber" || /^(Symbol\\()?assay/.test(String(key));
  const read = () => new Map([
    ...Reflect.ownKeys(globalThis).filter((key) => !isOurs(key)).map((key) => {
      const { value, get } = Object.getOwnPropertyDescriptor(globalThis, key);
      return [key, get ?? value];
    }),
    ...Object.entries(process.env).map(([name, value]) => ["process.env." + name, value]),
    ["process.cwd()", process.cwd()],
  ]);
  const first = read();
  const file = process.env.HOME + "/${CHANGED_GLOBALS}";
  return () => {
    const now = read();
    const isTraced = Symbol.for("assay.runtime") in globalThis;
    const isTracing = (value) => isTraced && process.getBuiltinModule("node:util").types.isProxy(value);
    const differs = (key) => first.has(key) !== now.has(key) || !Object.is(first.get(key), now.get(key));
    const changed = [...new Set([...first.keys(), ...now.keys()])].filter((key) => differs(key) && !isTracing(now.get(key)));
    const text = changed.map(String).join("\\n");
    if (text && process.argv[2] === "serve") {
      process.getBuiltinModule("node:fs").writeFileSync(file, text);
    }
  };
})());
`;
