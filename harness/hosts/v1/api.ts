import type { z } from "zod";
import type { CallOptions } from "../connection.js";

/** Calls a route for one project. Without `directory` the host would answer for its own working directory. */
export type Api = <Reply>(route: string, schema: z.ZodType<Reply>, options?: CallOptions) => Promise<Reply>;
