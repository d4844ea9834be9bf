// Prints the options that choose the newest pinned host of each line, for the nightly run to compare `latest` with.
import { loadLock, newestOfEachLine } from "../../dist/harness/provision/index.js";

console.log(
  newestOfEachLine(await loadLock(process.cwd()))
    .map((version) => `--host=${version}`)
    .join(" "),
);
