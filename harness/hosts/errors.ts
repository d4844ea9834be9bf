/** The host could not be started or understood. No subject is to blame, so the case's outcome is `error`. */
export class HarnessError extends Error {
  override readonly name = "HarnessError";
}

/** A running host refused a call, overran its deadline or crashed. That fails the case. */
export class HostError extends Error {
  override readonly name = "HostError";

  constructor(
    readonly kind: "refused" | "deadline" | "crashed",
    message: string,
    readonly status?: number,
  ) {
    super(message);
  }
}

/** For `.catch`: gives `value` where the host answered with this status. */
export const onStatus =
  <Value>(status: number, value: Value) =>
  (error: unknown): Value => {
    if (error instanceof HostError && error.status === status) return value;
    throw error;
  };

/** The model that a host's error says it lacks, as `provider/name`. */
export const missingModelIn = (error: string): string | undefined =>
  /Model (?:not found|unavailable): ([^\s"#/]+\/[^\s"#]*[^\s"#.])/.exec(error)?.[1];
