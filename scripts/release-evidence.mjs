// Makes what a release keeps from a run of the whole matrix: its archive, its Markdown report, and the README's picture.
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, renameSync, rmSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { launchBrowser } from "./browser.mjs";

const MOST_BYTES = 8_000_000;
const executable = fileURLToPath(new URL("../bin/assay.js", import.meta.url));

const [run] = process.argv.slice(2);
if (!run) stop("Usage: npm run release:evidence -- <ledger>", 2);

assay("gate", run, "--no-reuse", "--clean-commit", "--namespace-isolation");
const [{ name, version }] = JSON.parse(assay("show", run, "--json")).subjects;
const [archive, markdown, picture] = [
  `ledgers/${name}-${version}.tgz`,
  `reports/${name}-${version}.md`,
  "docs/report.png",
];

mkdirSync("ledgers", { recursive: true });
const scratch = mkdtempSync("ledgers/release-");
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));
const packed = join(scratch, `${name}-${version}.tgz`);
assay("archive", run, "--out", packed);
const { size } = statSync(packed);
if (size >= MOST_BYTES) stop(`The archive has ${size} bytes, and a release keeps under ${MOST_BYTES}.`, 1);
renameSync(packed, archive);

const page = resolve(scratch, "report.html");
assay("report", archive, "--out", markdown);
assay("report", archive, "--out", page);
const browser = await launchBrowser();
try {
  const tab = await browser.newPage({ viewport: { width: 1280, height: 720 }, offline: true });
  await tab.goto(pathToFileURL(page).href);
  await tab.screenshot({ path: picture });
} finally {
  await browser.close();
}
console.log(`${archive} (${(size / 1e6).toFixed(2)} MB)\n${markdown}\n${picture}`);

function assay(...args) {
  try {
    return execFileSync(process.execPath, [executable, ...args], { encoding: "utf8", maxBuffer: 1e9 });
  } catch ({ stdout, status }) {
    stop(`${stdout}\n\`assay ${args[0]}\` exited ${status}.`, status);
  }
}

function stop(message, status) {
  console.error(message);
  process.exit(status);
}
