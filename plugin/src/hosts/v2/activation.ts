import type { Core } from "../../core.js";
import type { Prompts } from "../../operations/prompt.js";
import type { Context, Registration } from "./api.js";
import type { Compactions } from "./compactions.js";

/** What each part of the 2.x adapter works with. */
export interface Activation {
  ctx: Context;
  core: Core;
  prompts: Prompts;
  compactions: Compactions;
  /** Awaits a registration, and removes it again at cleanup. */
  keep(registration: Promise<Registration>): Promise<void>;
}
