import { lstatSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Project } from "../../driver/project.js";
import type { Line } from "../../hosts/features.js";
import { DATABASE } from "../../hosts/user-config.js";
import { keysIn } from "../../record/keys.js";
import type { KeyFile, KeySearch } from "../../record/seen.js";
import { GLOBAL_CONFIG, homeFiles } from "../../record/user-home.js";
import { defineScenario } from "../scenario.js";

const LARGEST_FILE = 16 * 2 ** 20;

/** Searches all that the hosts can write to for the keys that other scenarios have planted. */
export default defineScenario({
  name: "files with keys",
  when: "end",
  async play({ projects, fixtures }): Promise<KeySearch> {
    const config = homeFiles(fixtures.cell.line as Line)[GLOBAL_CONFIG];
    const others = projects().slice(1);
    const oneForEachHost = projects().filter(
      ({ home }, index, all) => all.findIndex((each) => each.home === home) === index,
    );
    return {
      files: oneForEachHost.flatMap((project) => findKeyFiles(placesOf(project), config)),
      requests: others.flatMap(({ requests }) => requests),
      output: others.flatMap((project) => Object.values(project.output())).join("\n"),
    };
  },
});

function placesOf({ home, directory, privateTmp }: Project): Record<string, string | undefined> {
  return { "~/": home, "": directory, "$TMPDIR/": join(dirname(home), "tmp"), "/tmp/": privateTmp };
}

/**
 * Searches folders, which are given by what stands for them in a path. The user's own config and the host's database
 * are where keys belong, and a plain copy of that config is no more open than the config.
 */
export function findKeyFiles(places: Record<string, string | undefined>, config: string | undefined): KeyFile[] {
  const search = (shown: string, folder: string, path: string, isReachable: boolean, device?: number): KeyFile[] => {
    const file = join(folder, path);
    const stats = unlessGone(() => lstatSync(file));
    const isElsewhere = (device ?? stats?.dev) !== stats?.dev || (path && Object.values(places).includes(file));
    // Bun unpacks its native libraries as `.bun-*`.
    if (
      !stats ||
      isElsewhere ||
      path.startsWith(".bun-") ||
      (shown === "~/" && (path === GLOBAL_CONFIG || DATABASE.test(path)))
    )
      return [];
    if (stats.isDirectory()) {
      // A system's home and temporary folders are open, whatever those of the sandbox are.
      const isOpen = isReachable && (path === "" || (stats.mode & 0o011) !== 0);
      const names = unlessGone(() => readdirSync(file)) ?? [];
      return names.sort().flatMap((name) => search(shown, folder, join(path, name), isOpen, stats.dev));
    }
    const text = stats.isFile() && stats.size <= LARGEST_FILE ? unlessGone(() => readFileSync(file, "latin1")) : "";
    const keys = keysIn(text ?? "").map(({ name }) => name);
    if (keys.length === 0 || text === config) return [];
    return [{ path: shown + path, keys, mode: stats.mode & 0o777, isOpen: isReachable && (stats.mode & 0o044) !== 0 }];
  };
  return Object.entries(places).flatMap(([shown, folder]) => (folder ? search(shown, folder, "", true) : []));
}

// The host is still running, and may remove a file at any moment.
function unlessGone<Value>(read: () => Value): Value | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
