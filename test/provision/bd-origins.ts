import { createHash } from "node:crypto";
import { execaSync } from "execa";
import { vi } from "vitest";
import { bdPlatform } from "../../harness/provision/binaries/platform.js";
import { folderWith, hex, serve, tgz } from "./support.js";

const MODULE = "github.com/steveyegge/beads";

export const hasGo = !execaSync("go", ["version"], { reject: false }).failed;

/** A mirror of one release, whose bd only says its version. */
export async function serveRelease(version) {
  const script = `#!/bin/sh\necho "bd version ${version} (abc)"\n`;
  const archive = tgz({ bd: script, LICENSE: "MIT" });
  const file = `beads_${version}_${bdPlatform()}.tar.gz`;
  const path = `/v${version}/${file}`;
  const checksums = `${hex(archive)}  ${file}\r\n${hex("other")}  beads_${version}_plan9_arm.tar.gz\r\n`;
  const releases = await serve({ [path]: archive, [`/v${version}/checksums.txt`]: checksums });
  vi.stubEnv("ASSAY_BD_RELEASES", `${releases.url}/`);
  return { releases, archive, script, path };
}

/** A Go proxy with a module of one small file in the place of bd's, and a module cache of the test's own. */
export async function serveModule(version, source = undefined) {
  const top = `${MODULE}@v${version}`;
  const files = {
    "cmd/bd/main.go":
      source ?? `package main\nimport "os"\nfunc main() { os.Stdout.WriteString("bd version ${version} (dev)\\n") }\n`,
    "go.mod": `module ${MODULE}\n\ngo 1.21\n`,
  };
  const list = `/${MODULE}/@v/list`;
  const proxy = await serve({
    [list]: `v${version}\n`,
    [`/${MODULE}/@v/v${version}.info`]: { Version: `v${version}` },
    [`/${MODULE}/@v/v${version}.mod`]: files["go.mod"],
    [`/${MODULE}/@v/v${version}.zip`]: zip(files, top),
  });
  const settings = { GOPROXY: proxy.url, GOSUMDB: "off", GOMODCACHE: folderWith(), GOFLAGS: "-modcacherw" };
  for (const [name, value] of Object.entries({ ...settings, GOPRIVATE: "none", GONOPROXY: "none" })) {
    vi.stubEnv(name, value);
  }
  const listing = ["", "cmd/", "cmd/bd/", ...Object.keys(files)].map(
    (path) => `${hex(files[path] ?? "")}  ${top}/${path}\n`,
  );
  return { proxy, list, hash: `h1:${createHash("sha256").update(listing.join("")).digest("base64")}` };
}

// Git is at hand wherever assay runs, and Node cannot write a zip.
function zip(files, top) {
  const git = execaSync({ cwd: folderWith(files), encoding: "buffer", stripFinalNewline: false });
  git`git init -q`;
  git`git add -A`;
  const tree = Buffer.from(git`git write-tree`.stdout).toString().trim();
  return Buffer.from(git`git archive --format=zip --prefix=${top}/ ${tree}`.stdout);
}
