// Makes what a release keeps from a run of the whole matrix: its archive, its Markdown report, and the README's picture.
import { mkdirSync, mkdtempSync, renameSync, rmSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { assay, passGate } from "./assay.mjs";
import { launchBrowser } from "./browser.mjs";

const MOST_BYTES = 8_000_000;

const [run] = process.argv.slice(2);
if (!run) stop("Usage: npm run release:evidence -- <ledger>", 2);

const { subjects } = await passGate(run).catch(({ message, exitCode }) => stop(message, exitCode));
const [{ name, version }] = subjects;
const [archive, markdown, picture] = [
  `ledgers/${name}-${version}.tgz`,
  `reports/${name}-${version}.md`,
  "docs/report.png",
];

mkdirSync("ledgers", { recursive: true });
const scratch = mkdtempSync("ledgers/release-");
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));
const packed = join(scratch, `${name}-${version}.tgz`);
await assay("archive", run, "--out", packed);
const { size } = statSync(packed);
if (size >= MOST_BYTES) stop(`The archive has ${size} bytes, and a release keeps under ${MOST_BYTES}.`, 1);
renameSync(packed, archive);

const page = resolve(scratch, "report.html");
await assay("report", archive, "--out", markdown);
await assay("report", archive, "--out", page);
const browser = await launchBrowser();
try {
  const tab = await browser.newPage({ viewport: { width: 1280, height: 720 }, offline: true });
  await tab.goto(pathToFileURL(page).href);
  await tab.screenshot({ path: picture });
} finally {
  await browser.close();
}
console.log(`${archive} (${(size / 1e6).toFixed(2)} MB)\n${markdown}\n${picture}`);

function stop(message, status) {
  console.error(message);
  process.exit(status);
}
