// `npm run bench [-- --rounds n] [--against <another checkout>] [part…]` prints the figures of CONTRIBUTING.md. Every figure is a ratio within this one run.
import { availableParallelism } from "node:os";
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { createProgress } from "../../dist/harness/cli/progress.js";
import { engineVariables } from "../../dist/harness/hosts/engine.js";
import { loadLock, newestOfEachLine, provideHost } from "../../dist/harness/provision/index.js";
import { floor, serviceCases, withAssay } from "./cases.mjs";
import { check, exportOf } from "./check.mjs";
import { benchComponents } from "./components.mjs";
import { checkPlugins } from "./plugins.mjs";
import { benchVerify, shapes } from "./verify.mjs";
import { benchWatch } from "./watch.mjs";

const CASES = 40;
const EXPLORE_SECONDS = 600;
const { values, positionals } = parseArgs({
  options: { rounds: { type: "string", default: "3" }, against: { type: "string" } },
  allowPositionals: true,
});
const ROUNDS = Number(values.rounds);
const against = values.against && resolve(values.against, "bin/assay.js");

const lock = await loadLock(process.cwd());
const hosts = [];
for (const version of newestOfEachLine(lock).reverse()) hosts.push(await provideHost(version, lock, createProgress()));

const parts = { speed, scale, check: checks, tools, explore, session, services, watch, plugins, verify, components };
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
    const { bare, fresh, unchanged, before } = await medians(async () => ({
      bare: await floor(host, CASES, engineVariables(host.version)),
      ...(await withAssay(host, CASES)),
      before: against && (await withAssay(host, CASES, { program: against })).fresh,
    }));
    row(`assay against the floor, ${host.version}`, fresh, bare, { atMost: 1.15 });
    row(`unchanged against fresh, ${host.version}`, unchanged, fresh, { atMost: 0.2 });
    if (against) row(`fresh against the other checkout, ${host.version}`, fresh, before, { atMost: 1.05 });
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
  const choices = { both: hosts, ...Object.fromEntries(hosts.map((host) => [host.version, [host]])) };
  const seconds = await medians(async () => {
    const round = {};
    for (const [name, chosen] of Object.entries(choices)) {
      round[name] = (await check(chosen)).seconds;
      if (against) round[`other ${name}`] = (await check(chosen, { program: against })).seconds;
    }
    return round;
  });
  row(`a check on both hosts against ${hosts[0].version} alone`, seconds.both, seconds[hosts[0].version], {});
  for (const name of against ? Object.keys(choices) : []) {
    const atMost = name === "both" ? 0.8 : 0.6;
    row(`a check against the other checkout, ${name}`, seconds[name], seconds[`other ${name}`], { atMost });
  }
}

async function tools() {
  const [host] = hosts;
  const [one, some, many] = [
    await check([host]),
    await check([host], { tools: 25 }),
    await check([host], { tools: 300 }),
  ];
  row(`a check of 25 tools against one, ${host.version}`, some.seconds, one.seconds, { atMost: 2 });
  row("300 tools against 25", many.seconds, some.seconds, { atMost: 12 });
  row("the peak memory with 300 tools against the limit, hosts aside", many.peakMB, 500, { atMost: 1 }, "MB");
}

async function explore() {
  const [host] = hosts;
  const { samples, notes } = await check([host], { flags: ["--explore", String(EXPLORE_SECONDS), "--seed", "1"] });
  const histories = notes.match(/(?<=Explored )\d+/g).at(-1);
  const peak = (from, to) => Math.max(...samples.slice(from * samples.length, to * samples.length));
  row(`histories against seconds of exploring, ${host.version}`, Number(histories), EXPLORE_SECONDS, {}, "");
  row(
    "the peak memory of its last fifth against its second, hosts aside",
    peak(0.8, 1),
    peak(0.2, 0.4),
    { atMost: 1.1 },
    "MB",
  );
}

async function session() {
  const [host] = hosts;
  const play = (messages) =>
    check([host], {
      hasHook: false,
      files: { "export.json": exportOf(messages) },
      flags: ["--session", "export.json"],
    });
  const [short, long] = [await play(300), await play(3000)];
  row(`a check with a session of 3,000 messages against 300, ${host.version}`, long.seconds, short.seconds, {
    atMost: 11,
  });
  row("their peak memory, hosts aside", long.peakMB, short.peakMB, { atMost: 11 }, "MB");
}

async function services() {
  for (const host of hosts) {
    const { service, shell } = await serviceCases(host);
    row(`a case with a service against a shell call, ${host.version}`, service, shell, { atMost: 1.5 });
  }
}

async function watch() {
  for (const host of hosts) {
    const { saved, mean, cold, memory, cache, left } = await benchWatch(host);
    row(`a save against a cold run, ${host.version}`, saved, cold, { atMost: 0.33 });
    row("the same for the mean, which has the starts of hosts", mean, cold, {});
    row("memory after 50 saves, with the host", ...memory, { atMost: 1.1 }, "MB");
    row("the cache after 50 saves", ...cache, { atMost: 1.1 }, "MB");
    if (left > 0) throw new Error(`Ctrl-C left ${left} processes of watch mode running.`);
  }
}

async function plugins() {
  const [host] = hosts;
  const one = await medians(() => checkPlugins(host, 1));
  const [ten, twenty] = [await checkPlugins(host, 10), await checkPlugins(host, 20)];
  row(`20 small plugins against one, ${host.version}`, twenty.seconds, one.seconds, { atMost: 10 });
  row("the peak memory of 20 against 10, hosts aside", twenty.peakMB, ten.peakMB, { atMost: 1.1 }, "MB");
}

async function verify() {
  for (const shape of Object.keys(shapes)) {
    const { verifyMs, hashMs, peakMB } = await benchVerify({ shape });
    row(`verify against hashing, 1 GB in ${shape}`, verifyMs / 1000, hashMs / 1000, {});
    row("its peak memory against the limit", peakMB, 200, { atMost: 1 }, "MB");
  }
}

async function components() {
  const { hundredMs, thousandMs } = await benchComponents();
  row("1,000 components against 100", thousandMs / 1000, hundredMs / 1000, { atMost: 12 });
}

function row(name, figure, base, { atMost }, unit = "s") {
  const ratio = figure / base;
  const target = atMost ? `≤ ${atMost}` : "";
  const met = ratio <= (atMost ?? Infinity) ? "yes" : "**no**";
  const figures = [figure, base].map((value) => `${Number(value.toPrecision(3))} ${unit}`).join(" / ");
  console.log(`| ${name} | ${figures} | ${ratio.toFixed(2)} | ${target} | ${target && met} |`);
}

/** Each round takes every figure, so that a machine whose speed drifts slows them alike. */
async function medians(measure) {
  const rounds = [];
  while (rounds.length < ROUNDS) rounds.push(await measure());
  const median = (key) => rounds.map((each) => each[key]).sort((one, other) => one - other)[Math.floor(ROUNDS / 2)];
  return Object.fromEntries(Object.keys(rounds[0]).map((key) => [key, median(key)]));
}
