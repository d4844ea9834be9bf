import { resolve } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { describeFailure } from "../../harness/cli/failure.js";
import { cacheFolder } from "../../harness/provision/index.js";
import { freeBytes } from "../../harness/upkeep/disk.js";

vi.mock("../../harness/upkeep/disk.js", () => ({
  nearestExisting: (path) => (path.endsWith("ledgers") ? "/dev" : "/"),
  freeBytes: vi.fn(),
}));
afterEach(() => vi.resetAllMocks());

const remedyOf = (code, path) => describeFailure(Object.assign(new Error(code), { code, path })).json.error.remedy;

test.each(["EROFS", "EACCES", "ENOSPC"])("%s names the folder that is at fault, and no other", (code) => {
  expect(remedyOf(code, "ledgers/run-0001")).toContain(`${resolve("ledgers")}, which holds ledgers`);
  expect(remedyOf(code, "ledgers")).not.toMatch(/cache/i);
  expect(remedyOf(code, `${cacheFolder()}/work`)).toContain("ASSAY_CACHE");
  expect(remedyOf(code, "/elsewhere/report.html")).toMatch(/at \/elsewhere\/report.html\..* name another path/);
});

test("a failed write, which names no path, is put down to the fullest disk", () => {
  vi.mocked(freeBytes).mockImplementation((path) => (path === "/dev" ? 0 : 2 ** 30));

  expect(remedyOf("ENOSPC")).toMatch(/^The disk is full at \S+ledgers, [^\n]*$/);
});
