import type { Refusal, RefusalCause } from "../answers.js";

const NAMES: Record<RefusalCause, { type: string; code: string | null }> = {
  invalid: { type: "invalid_request_error", code: null },
  overflow: { type: "invalid_request_error", code: "context_length_exceeded" },
  auth: { type: "invalid_request_error", code: "invalid_api_key" },
  "not-found": { type: "invalid_request_error", code: "model_not_found" },
  "too-large": { type: "invalid_request_error", code: null },
  "rate-limit": { type: "requests", code: "rate_limit_exceeded" },
  server: { type: "server_error", code: null },
};

export const openAiError = ({ cause, message }: Pick<Refusal, "cause" | "message">): object => ({
  error: { message, param: null, ...NAMES[cause] },
});
