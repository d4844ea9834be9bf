import { cpSync } from "node:fs";
import { join } from "node:path";
import { folderWith, repository } from "../support/assay.js";

export const greets = `import { call, expect, maybe, say, test } from "opencode-assay";
const greets = async (open, options) => {
  const session = await (await open({ options })).session();
  return session.prompt("hi", [maybe(call("greet", {})), maybe(say("done"))]);
};
`;

/** A TypeScript plugin whose build makes source maps that its package leaves out. */
export function greeterWith(files) {
  const esbuild = join(repository, "node_modules/.bin/esbuild");
  const prepack = `"${esbuild}" src/index.ts --bundle --format=esm --sourcemap --outdir=dist --log-level=error`;
  const manifest = { name: "greeter", version: "1.0.0", type: "module", main: "dist/index.js", files: ["dist/*.js"] };
  const folder = folderWith({
    "package.json": JSON.stringify({ ...manifest, scripts: { prepack } }),
    "assay.config.ts": 'export default { suites: { s: { subject: "." } } };',
    ...files,
  });
  cpSync(join(repository, "fixtures/greeter/src"), join(folder, "src"), { recursive: true });
  return folder;
}
