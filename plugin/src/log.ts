type LoadCode =
  | "invalid-option"
  | "unsupported-host"
  | "unqualified-host"
  | "command-collision"
  | "skill-collision"
  | "skill-unreachable"
  | "state-unwritable"
  | "events-failed"
  | "cleanup-failed";

type SessionCode =
  "guard-failed" | "guard-hold" | "prime-failed" | "prime-timeout" | "agent-lookup-failed" | "sync-failed";

/** Messages are the plugin's own words. bd's output can hold issue text or environment values, and is never logged. */
export interface Log {
  once(code: LoadCode, message: string): void;
  session(code: SessionCode, session: string, message: string): void;
}

const minute = 60_000;

export function createLog(directory: string, write: (line: string) => unknown): Log {
  const written = new Map<string, number>();

  function emit(key: string, quietFor: number, line: string): void {
    const last = written.get(key);
    if (last !== undefined && Date.now() - last < quietFor) return;
    written.set(key, Date.now());
    // A host that cannot take the line, at once or later, must not fail the request that caused it.
    (async () => write(`[oc-beads] ${line.replace(/\p{Control}+/gu, " ")}`))().catch(() => {});
  }

  return {
    once: (code, message) => emit(`${code} ${message}`, Number.POSITIVE_INFINITY, `${code} ${message}`),
    session: (code, session, message) =>
      emit(`${code} ${session}`, minute, `${code} ${message} (session ${session} in ${directory})`),
  };
}
