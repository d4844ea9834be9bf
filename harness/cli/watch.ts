// The terminal of `assay run --watch`: what each round prints, and the keys.

import { createInterface, emitKeypressEvents } from "node:readline";
import type { RunRequest } from "../cases/runner/run.js";
import { Watch } from "../cases/watch/watch.js";
import { ExitCode } from "../errors.js";
import { judgeRun } from "../gate/verdict.js";
import { some } from "../gate/words.js";
import { chooseIsolation } from "../hosts/isolation.js";
import { readEvents, withLedger } from "../ledger/read.js";
import { summarize } from "../ledger/summary.js";
import type { Progress } from "../provision/types.js";
import { verdictDocument } from "../report/json.js";
import { failureBlock, list, needsAttention, paint, paragraphs } from "../report/terminal.js";
import { oneLine, seconds } from "../report/text.js";
import { describeFailure } from "./failure.js";

const KEYS = "a all · f failed · t filter by title · p filter by file · q quit";
const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

interface Options {
  load(): Promise<RunRequest>;
  progress: Progress;
  name: string | undefined;
  json: boolean;
}

export async function watchCases({ load, progress, name, json }: Options): Promise<ExitCode> {
  const isolation = await chooseIsolation(progress);
  const print = (text: string): void => void (json ? process.stderr : process.stdout).write(`${text}\n`);
  let startedAt = 0;
  let isBroken = false;
  const waiting = (): void => {
    const filters = Object.entries(watch.filter).flatMap(([kind, text]) => (text ? `${kind} "${text}"` : []));
    print(paint.dim(`Waiting for edits${filters.length > 0 ? `, with only ${filters.join(" and ")}` : ""}. ${KEYS}`));
  };
  const watch: Watch = new Watch({
    load,
    progress,
    isolation,
    onStart(edited) {
      startedAt = performance.now();
      isBroken = false;
      print(`\n${paint.bold("RUN")}  ${oneLine(some(edited))}`.trimEnd());
    },
    async onEnd(ledger) {
      await printRound(ledger, json, performance.now() - startedAt);
      waiting();
    },
    onError(error) {
      isBroken = true;
      print(`\n${describeFailure(error).text}`);
      waiting();
    },
  });
  watch.filter = { name };
  const stopReading = readKeys(watch, waiting);
  const quit = (): void => {
    stopReading();
    watch.quit();
  };
  for (const signal of SIGNALS) process.on(signal, quit);
  await watch.run().finally(stopReading);
  return isBroken || watch.failures.size > 0 ? ExitCode.notQualified : ExitCode.qualified;
}

function printRound(folder: string, json: boolean, ms: number): Promise<void> {
  return withLedger(folder, async (ledger) => {
    const summary = await summarize(ledger);
    const judgement = judgeRun(summary);
    if (json) return console.log(JSON.stringify(verdictDocument(ledger, summary, judgement)));
    const failures = summary.results.filter(needsAttention);
    const events = readEvents(
      ledger,
      failures.map(({ id }) => id),
    );
    const blocked = summary.results.flatMap(({ outcome, reason }) => (outcome === "blocked" && reason) || []);
    const tally = Object.entries(judgement.counts).map(([outcome, number]) => `${number} ${outcome}`);
    const text = paragraphs([
      ...failures.map((result) => [failureBlock(ledger, result, events.get(result.id) ?? [])]),
      list("Blocked", [...new Set(blocked)]),
      list(
        "Errors",
        summary.problems.map(({ message }) => message),
      ),
      [`results  ${tally.join(", ") || "none"} (${seconds(ms)})`],
    ]);
    console.log(`\n${text}`);
  });
}

/** A terminal gives each key at once. Any other input gives a line for each, as in `t denied`. Returns its end. */
function readKeys(watch: Watch, showKeys: () => void): () => void {
  const { stdin, stdout } = process;
  const press = (key: string, text = ""): void => {
    if (key === "q") return void process.emit("SIGINT");
    if (key === "a") watch.filter = {};
    if (key === "t" || key === "p") watch.filter[key === "t" ? "name" : "file"] = text || undefined;
    if (["a", "t", "p", "r", "return"].includes(key)) watch.rerun("all");
    else if (key === "f") watch.rerun("failed");
    else if (key === "h") showKeys();
  };
  if (!stdin.isTTY) {
    const lines = createInterface(stdin).on("line", (line) => press(line[0] ?? "return", line.slice(1).trim()));
    return () => {
      lines.close();
      stdin.destroy();
    };
  }
  const onKey = (_: unknown, { name = "", ctrl = false }): void => {
    if (ctrl || (name !== "t" && name !== "p")) return void press(ctrl ? (name === "c" ? "q" : "") : name);
    stdin.off("keypress", onKey);
    const prompt = createInterface(stdin, stdout).on("SIGINT", () => prompt.close());
    prompt.on("close", () => setImmediate(listen));
    prompt.question(`Only ${name === "t" ? "titles" : "files"} with: `, (text) => {
      prompt.close();
      press(name, text.trim());
    });
  };
  const listen = (): void => void stdin.setRawMode(true).on("keypress", onKey).resume();
  emitKeypressEvents(stdin);
  listen();
  return () => void stdin.off("keypress", onKey).setRawMode(false).pause();
}
