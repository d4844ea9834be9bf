import valid from "semver/functions/valid.js";
import { usageError } from "../../errors.js";
import type { Binary } from "../types.js";

/** Reads `<version>` or `<version>=<path>`. */
export function parseSpec(name: Binary["name"], spec: string): { version: string; path?: string } {
  const [version = "", ...rest] = spec.split("=");
  const example = name === "bd" ? "1.3.1" : "2.2.5";
  if (valid(version) !== version) {
    throw usageError(
      `"${version}" is not a version of ${name}.`,
      `Name an exact version, such as ${example}, or a local binary with its version, such as ${example}=./${name}.`,
    );
  }
  return rest.length > 0 ? { version, path: rest.join("=") } : { version };
}
