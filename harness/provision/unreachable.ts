export const REGISTRY_REMEDY = "Check the network and `npm config get registry`";

/** Whether one of npm's error codes is about the registry or the way to it, and not about a package. */
export const isNetworkFailure = (code = ""): boolean =>
  /^(ENOTFOUND|EAI_|ECONN|ENET|EHOST|E\w*TIME|ENOTCACHED|FETCH_ERROR|E5\d\d|E40[137]|E429)|CERT/.test(code);

/** An origin did not deliver. The message is short and names no address, because it may go into a ledger. */
export class Unreachable extends Error {
  readonly status: number | undefined;

  constructor(cause: string | RequestError) {
    super(typeof cause === "string" ? cause : describe(cause), { cause });
    this.status = typeof cause === "string" ? undefined : cause.statusCode;
  }
}

/** For `catch`: hands an `Unreachable` on as a value, and throws anything else. */
export function ifUnreachable(error: unknown): Unreachable {
  if (error instanceof Unreachable) return error;
  throw error;
}

type RequestError = { statusCode?: number; code?: string; type?: string };

function describe({ statusCode, code = "no answer", type }: RequestError): string {
  if (type === "invalid-json") return "its answer is not that of an npm registry";
  if (statusCode) return `HTTP ${statusCode}`;
  if (code === "ENOTCACHED") return "npm is set to offline";
  return code === "FETCH_ERROR" || code.endsWith("TIMEOUT") ? "no answer in time" : code;
}
