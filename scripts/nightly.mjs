// All that is too slow for .ci/run. Every part runs, whatever the earlier ones did. `npm run nightly -- <part…>` runs some.
import { readdirSync } from "node:fs";
import { execa } from "execa";

const run = execa({ stdio: "inherit", preferLocal: true });
const newestLedger = () => `ledgers/${readdirSync("ledgers").findLast((name) => /^run-\d+$/.test(name))}`;

const parts = {
  tests: () => run({ env: { ASSAY_NIGHTLY: "1" } })`vitest run`,
  async matrix() {
    await run`node bin/assay.js run --fresh`;
    await run`node bin/assay.js gate ${newestLedger()}`;
  },
  mutants: () => run`node scripts/mutate.mjs`,
};

const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(parts);
const unknown = chosen.find((name) => !Object.hasOwn(parts, name));
if (unknown) {
  console.error(`There is no part "${unknown}". The parts are: ${Object.keys(parts).join(", ")}.`);
  process.exit(2);
}

const summary = [];
for (const name of chosen) {
  const started = Date.now();
  const error = await parts[name]().then(
    () => undefined,
    (error) => error,
  );
  if (error?.isTerminated) process.exit(130);
  if (error) process.exitCode = 1;
  const minutes = ((Date.now() - started) / 60_000).toFixed(1);
  summary.push(`${error ? "FAILED" : "passed"}  ${name} (${minutes} min)  ${error?.shortMessage ?? error ?? ""}`);
}
console.log(`\n${summary.join("\n")}`);
