import { z } from "zod";
import { messageOf, usageError } from "../errors.js";

/** Parses a JSON file that a user may have edited. `label` names it in the error. */
export function parseJson<Value>(text: string, schema: z.ZodType<Value>, label: string, remedy: string): Value {
  try {
    return schema.parse(JSON.parse(text.replace(/^\uFEFF/, "")));
  } catch (error) {
    const cause =
      error instanceof z.ZodError ? `\n${z.prettifyError(error)}` : ` it is not JSON (${messageOf(error)}).`;
    throw usageError(`${label} cannot be read:${cause}`, remedy);
  }
}
