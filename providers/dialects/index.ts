import type { Dialect } from "../types.js";
import { chat } from "./chat.js";
import type { Codec } from "./codec.js";
import { codeAssist, gemini } from "./gemini.js";
import { messages } from "./messages.js";
import { responses } from "./responses.js";

export const CODECS: Record<Dialect, Codec> = { chat, responses, messages, gemini };

/** The codec of the requests that are sent to a URL. */
export const codecAt = (url: string | URL): Codec | undefined =>
  [...Object.values(CODECS), codeAssist].find(({ route }) => route.test(new URL(url).pathname));
