import type { Audience } from "./guidance.js";

export type Prime =
  { state: "ready"; text: string } | { state: "withheld" | "failed"; notice: string } | { state: "missing" | "empty" };

interface Entry {
  cancel: AbortController;
  loading: Promise<Prime>;
  prime?: Prime;
  expires: number;
}

const retryAfter = 30_000;

/** One session's prime, for each audience. Concurrent requests share a load. */
export class PrimeCache {
  readonly #entries = new Map<Audience, Entry>();
  #closed = false;

  /** Waits through any number of invalidations. Gives `undefined` only once the session is gone. */
  async get(audience: Audience, load: (signal: AbortSignal) => Promise<Prime>): Promise<Prime | undefined> {
    while (!this.#closed) {
      const entry = this.#current(audience) ?? this.#start(audience, load);
      const [outcome] = await Promise.allSettled([entry.loading]);
      if (entry.cancel.signal.aborted) continue;
      if (outcome.status === "fulfilled") return outcome.value;
      this.#entries.delete(audience);
      throw outcome.reason;
    }
    return undefined;
  }

  state(audience: Audience): Prime["state"] | "loading" | undefined {
    const entry = this.#current(audience);
    return entry && (entry.prime?.state ?? "loading");
  }

  drop(): void {
    for (const entry of this.#entries.values()) entry.cancel.abort();
    this.#entries.clear();
  }

  close(): void {
    this.#closed = true;
    this.drop();
  }

  #current(audience: Audience): Entry | undefined {
    const entry = this.#entries.get(audience);
    return entry && Date.now() < entry.expires ? entry : undefined;
  }

  #start(audience: Audience, load: (signal: AbortSignal) => Promise<Prime>): Entry {
    const cancel = new AbortController();
    const loading = load(cancel.signal).then((prime) => {
      entry.prime = prime;
      if (prime.state !== "ready") entry.expires = Date.now() + retryAfter;
      return prime;
    });
    const entry: Entry = { cancel, loading, expires: Number.POSITIVE_INFINITY };
    this.#entries.set(audience, entry);
    return entry;
  }
}
