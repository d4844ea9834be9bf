import type { z } from "zod";
import type { CallOptions } from "../connection.js";
import type { DrivenHost } from "../driver.js";

export interface Api {
  host: DrivenHost;
  directory: string;
  /** The query that names this project. Without it the host would answer for its own working directory. */
  location: string;
  /** Calls a route whose answer is wrapped in `data`. */
  get<Reply>(route: string, schema: z.ZodType<Reply>, options?: CallOptions): Promise<Reply>;
  send(route: string, options?: CallOptions): Promise<unknown>;
}
