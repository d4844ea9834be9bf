// `npm run repeat -- <runs> [--load] <arguments of assay run>` looks for flaky cases: every run is fresh and in another
// order, and all must qualify with the same outcomes. `--load` keeps a core busy meanwhile.
import { isDeepStrictEqual } from "node:util";
import { Worker } from "node:worker_threads";
import { execa } from "execa";

const [count, ...rest] = process.argv.slice(2);
if (!(Number(count) >= 2)) {
  console.error("Give the number of runs, 2 or more, as in `npm run repeat -- 5 cases/hosts`.");
  process.exit(2);
}
if (rest.includes("--load")) new Worker("for (;;);", { eval: true }).unref();
const args = rest.filter((arg) => arg !== "--load");

let first;
for (let run = 1; run <= Number(count); run++) {
  const { stdout } = await execa({
    reject: false,
  })`${process.execPath} bin/assay.js run ${args} --fresh --shuffle ${run} --json`;
  const { verdict, ledger, results = [], error } = JSON.parse(stdout);
  const outcomes = results
    .map((each) => [each.file, each.case, each.host, each.bd, each.dialect, each.outcome].join(" "))
    .sort();
  first ??= outcomes;
  const agrees = isDeepStrictEqual(outcomes, first);
  console.log(
    `run ${run}: ${verdict ?? error.message}, ${results.length} results${agrees ? "" : ", unlike the first"}  ${ledger ?? ""}`,
  );
  if (verdict !== "qualified" || !agrees) process.exitCode = 1;
}
process.exit();
