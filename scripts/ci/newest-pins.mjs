// Prints the options that choose the newest pinned host of each line.
import { loadLock, newestOfEachLine } from "../../dist/harness/provision/index.js";

console.log(
  newestOfEachLine(await loadLock(process.cwd()))
    .map((version) => `--host=${version}`)
    .join(" "),
);
