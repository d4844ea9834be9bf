import type { Dialect } from "../types.js";
import { chat } from "./chat.js";
import type { Codec } from "./codec.js";
import { messages } from "./messages.js";
import { responses } from "./responses.js";

export const CODECS: Record<Dialect, Codec> = { chat, responses, messages };

export const dialectAt = (path: string): Dialect | undefined =>
  (Object.keys(CODECS) as Dialect[]).find((dialect) => CODECS[dialect].path === path);
