// Plugins whose recordings are stored, so that the checks can be tested with no host.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { brotliDecompressSync } from "node:zlib";
import { expect } from "vitest";
import { judgeAll } from "../../harness/check/judge.js";
import { HOSTS, repository } from "../support/assay.js";
import { checkOf, NAMED } from "./support.js";

const faulty = (...names) => names.map((name) => `faulty/${name}.js`);

/** By name: the host, and the fixtures that one plugin combines. */
export const RECORDED = {
  use: [
    HOSTS[0],
    faulty(
      ...["imports-under-node.bun", "keeps-the-turn", "tools-answer", "hooks-hold", "hooks-are-called", "keeps-quiet"],
      ...["one-system-message", "valid-tools", "respects-permissions.tool", "keeps-the-cache", "survives-compaction"],
      ...["agents-and-commands-work.model", "leaves-the-project-alone", "cleans-up", "keeps-the-hosts-instructions"],
    ),
  ],
  histories: [HOSTS[0], faulty("survives-a-restart", "comes-to-rest.to-do-stop", "recovers", "stays-in-the-project")],
  surroundings: [
    HOSTS[1],
    faulty(
      ...["runs-under-node", "works-offline", "keeps-secrets", "keeps-the-users-config"],
      ...["keeps-projects-apart", "shares-the-host"],
    ),
  ],
  healthy: [HOSTS[1], ["careful-tool", "guard", "helpers", "instruction"].map((name) => `healthy/${name}.js`)],
};

export const pathOf = (name) => join(repository, "fixtures/recordings/checks", `${name}.json.br`);

export const readRecorded = (name) => JSON.parse(brotliDecompressSync(readFileSync(pathOf(name))).toString());

/** Each faulty fixture fails its own check, which names the thing, and nothing else fails. */
export function expectItsFailures(name, { recordings, baseline }) {
  const fixtures = RECORDED[name][1].flatMap((path) => (path.startsWith("faulty/") ? path.slice(7) : []));
  const verdicts = judgeAll(recordings, baseline).filter(({ outcome }) => outcome === "failed");
  const seen = verdicts.map(({ check, findings }) => [check.name, findings.map(({ observed }) => observed).join("\n")]);

  expect(Object.fromEntries(seen)).toEqual(
    Object.fromEntries(fixtures.map((fixture) => [checkOf(fixture), expect.stringMatching(NAMED[fixture])])),
  );
}
