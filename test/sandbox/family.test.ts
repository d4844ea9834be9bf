import { once } from "node:events";
import { mkdtempSync, realpathSync } from "node:fs";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { findProgram, listProcesses, signal } from "../../harness/sandbox/processes.js";
import { Sandbox } from "../../harness/sandbox/sandbox.js";
import { folderWith } from "../support/assay.js";

const ps = folderWith({ ps: `#!/bin/sh\n[ "$2" = -E ] && shift\nshift\nexec ${findProgram("ps")} -eww "$@"\n` });

/** Starts a `sleep` with no environment, from a parent that ends once its input does. */
async function leaveBehind(options) {
  const box = new Sandbox({ root: mkdtempSync(`${realpathSync(folderWith())}/run-`), isolation: "process" }, []);
  const program = `
    const child = require("child_process").spawn("/bin/sleep", ["60"], { ...${JSON.stringify(options)}, env: {}, stdio: "ignore" });
    console.log(String(child.pid));
    process.stdin.resume().on("end", () => process.exit());`;
  const launched = box.launch([process.execPath, "-e", program]);
  const pid = Number(await once(launched.stdout, "data"));
  onTestFinished(async () => {
    signal(pid, "SIGKILL");
    await launched.end();
  });
  const findAfterExit = async () => {
    launched.stdin.end();
    await launched.exited;
    return launched.processes().map(({ command }) => command);
  };
  return { launched, findAfterExit };
}

describe.runIf(process.platform === "linux").each(["/proc", "ps"])(
  "a leftover with no environment, in %s,",
  (source) => {
    async function leave(options) {
      if (source === "ps") {
        vi.stubEnv("PATH", `${ps}:${process.env.PATH}`);
        const platform = vi.spyOn(process, "platform", "get").mockReturnValue("freebsd");
        onTestFinished(() => void [vi.unstubAllEnvs(), platform.mockRestore()]);
      }
      return leaveBehind(options);
    }

    test("is found by its process group", async () => {
      expect(await (await leave({ cwd: "/" })).findAfterExit()).toEqual(["/bin/sleep 60"]);
    });

    test.runIf(findProgram("lsof"))("is found by its working folder", async () => {
      expect(await (await leave({ detached: true })).findAfterExit()).toEqual(["/bin/sleep 60"]);
    });

    test("is not joined by the program that lists it", async () => {
      await leave({});

      expect(listProcesses().filter(({ parent, command }) => parent === process.pid && /-eww/.test(command))).toEqual(
        [],
      );
    });

    test("is found because it was seen as a child", async () => {
      const { launched, findAfterExit } = await leave({ detached: true, cwd: "/" });
      launched.processes();

      expect(await findAfterExit()).toEqual(["/bin/sleep 60"]);
    });

    test("that nothing ties to the sandbox is left alone, and is not ruled out", async () => {
      const { launched, findAfterExit } = await leave({ detached: true, cwd: "/" });

      expect(await findAfterExit()).toEqual([]);
      expect(launched.mayHideProcess()).toBe(true);
    });
  },
);
