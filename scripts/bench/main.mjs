// `npm run bench [-- --rounds n] [part…]` prints the table of docs/figures.md. Every figure is a ratio within this one run.
import { availableParallelism } from "node:os";
import { parseArgs } from "node:util";
import { createProgress } from "../../dist/harness/cli/progress.js";
import { loadLock, newestOfEachLine, provideHost } from "../../dist/harness/provision/index.js";
import { check, floor, oneOnFreshHost, script, timed, withAssay } from "./cases.mjs";
import { benchComponents } from "./components.mjs";
import { benchVerify, shapes } from "./verify.mjs";

const CASES = 40;
const { values, positionals } = parseArgs({
  options: { rounds: { type: "string", default: "3" } },
  allowPositionals: true,
});
const ROUNDS = Number(values.rounds);

const lock = await loadLock(process.cwd());
const hosts = [];
for (const version of newestOfEachLine(lock).reverse()) hosts.push(await provideHost(version, lock, createProgress()));

const parts = { speed, scale, check: checks, verify, components };
const wanted = positionals.length > 0 ? positionals : Object.keys(parts);
if (!(ROUNDS >= 1) || !wanted.every((name) => name in parts)) {
  console.error(`The parts are ${Object.keys(parts).join(", ")}, and --rounds takes a number.`);
  process.exit(2);
}
console.log(`${availableParallelism()} cores, ${process.platform} ${process.arch}, Node ${process.versions.node}\n`);
console.log("| Measure | Figures | Ratio | Target | Met |\n|---|---|---|---|---|");
for (const name of wanted) await parts[name]();

async function speed() {
  for (const host of hosts) {
    const rounds = [];
    for (let round = 0; round < ROUNDS; round++)
      rounds.push({ ...(await floor(host, CASES)), ...(await withAssay(host, CASES)) });
    const [whole, warm, fresh, unchanged] = ["whole", "warm", "fresh", "unchanged"].map((key) =>
      median(rounds.map((each) => each[key])),
    );
    row(`assay against the floor, ${host.version}`, fresh, whole, { atMost: 1.25 });
    row(`the same, without the floor's start, ${host.version}`, fresh, warm, {});
    row(`the script against assay, ${host.version}`, await script(host, CASES), fresh, { atLeast: 3 });
    row(`unchanged against fresh, ${host.version}`, unchanged, fresh, { atMost: 0.2 });
  }
}

async function scale() {
  const [host] = hosts;
  const few = await withAssay(host, CASES, { watch: true });
  const many = await withAssay(host, 10 * CASES, { watch: true });
  row(`400 cases against 40, ${host.version}`, many.fresh, few.fresh, { atMost: 11 });
  row("their peak memory, hosts aside", many.peakMB, few.peakMB, {}, "MB");
}

async function checks() {
  for (const host of hosts) {
    const ones = [];
    for (let round = 0; round < ROUNDS; round++) ones.push(await timed(() => oneOnFreshHost(host)));
    row(`a check against one case of the script, ${host.version}`, await check(host), median(ones), { atMost: 8 });
  }
}

async function verify() {
  for (const shape of Object.keys(shapes)) {
    const { verifyMs, hashMs, peakMB } = await benchVerify({ shape });
    row(`verify against hashing, 1 GB in ${shape}`, verifyMs / 1000, hashMs / 1000, { atMost: 2 });
    row("its peak memory against the limit", peakMB, 200, { atMost: 1 }, "MB");
  }
}

async function components() {
  const { hundredMs, thousandMs } = await benchComponents();
  row("1,000 components against 100", thousandMs / 1000, hundredMs / 1000, { atMost: 12 });
}

function row(name, figure, base, { atMost, atLeast }, unit = "s") {
  const ratio = figure / base;
  const target = atMost ? `≤ ${atMost}` : atLeast ? `≥ ${atLeast}` : "";
  const met = ratio <= (atMost ?? Infinity) && ratio >= (atLeast ?? 0) ? "yes" : "**no**";
  const figures = [figure, base].map((value) => `${Number(value.toPrecision(3))} ${unit}`).join(" / ");
  console.log(`| ${name} | ${figures} | ${ratio.toFixed(2)} | ${target} | ${target && met} |`);
}

function median(values) {
  return values.toSorted((one, other) => one - other)[Math.floor(values.length / 2)];
}
