/** Token counts. `cached` is part of `input`, and `reasoning` is part of `output`. */
export interface Usage {
  input: number;
  output: number;
  cached?: number;
  reasoning?: number;
}

export interface FormattedCall {
  id: string;
  name: string;
  /** JSON text, unless a fault says otherwise. */
  arguments: string;
}

/** What the model says in one response, before a dialect encodes it. */
export interface Completion {
  kind: "completion";
  reasoning?: string;
  /** Words before the answer, which Responses labels as such. */
  commentary?: string;
  text?: string;
  calls: FormattedCall[];
  /** The opaque content of a provider-native compaction item. */
  compaction?: string;
  usage?: Usage;
  /** The response ran into the output limit. */
  truncated?: boolean;
  /** The stream waits for this between its content and its end. */
  pause?: Promise<void>;
  /** What happens in place of a proper end. */
  fault?: "error" | "cut" | "stall";
}

export type RefusalCause = "invalid" | "auth" | "not-found" | "too-large" | "rate-limit" | "server" | "overflow";

/** An HTTP error, which each dialect words as its real service does. */
export interface Refusal {
  kind: "refusal";
  cause: RefusalCause;
  message: string;
  headers?: Record<string, string>;
}

/** A response that came from elsewhere, already in the dialect of the request. */
export interface Relayed {
  kind: "relayed";
  status: number;
  headers: Record<string, string>;
  body: string;
}

export type Answer = Completion | Refusal | Relayed;

export const completion = (fields: Partial<Completion>): Completion => ({ kind: "completion", calls: [], ...fields });

export const refusal = (cause: RefusalCause, message: string, headers?: Record<string, string>): Refusal => ({
  kind: "refusal",
  cause,
  message,
  headers,
});

export const STATUS: Record<RefusalCause, number> = {
  invalid: 400,
  overflow: 400,
  auth: 401,
  "not-found": 404,
  "too-large": 413,
  "rate-limit": 429,
  server: 500,
};

// Small and fixed, so that only a case that asks for it sets off a compaction.
export const DEFAULT_USAGE: Usage = { input: 10, output: 2 };
