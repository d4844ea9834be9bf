import { createRequire } from "node:module";
import Config from "@npmcli/config";
import type fetch from "npm-registry-fetch";
import { packageRoot } from "../package.js";

const definitions = createRequire(import.meta.url)("@npmcli/config/lib/definitions/index.js");

/** The registry that npm uses when it is told of none. */
export const defaultRegistry = (): URL => new URL(definitions.defaults.registry);

/** What npm would be set to if it were started in `cwd`. */
export async function npmConfig(cwd = process.cwd()): Promise<Config> {
  // It writes its results into the environment that it is given.
  const config = new Config({ ...definitions, npmPath: packageRoot, argv: [], env: { ...process.env }, cwd });
  await config.load();
  return config;
}

/** The user's registries, tokens, proxies and certificates, in the form that npm's libraries take. */
export const npmSettings = async (cwd?: string): Promise<fetch.Options> => (await npmConfig(cwd)).flat;
