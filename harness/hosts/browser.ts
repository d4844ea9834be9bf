import { existsSync, realpathSync } from "node:fs";
import { rm } from "node:fs/promises";
import { delimiter, dirname, join } from "node:path";
import type { Page } from "playwright-core";
import { type Launched, Sandbox, type Sandboxing } from "../sandbox/sandbox.js";
import { DEADLINE_MS } from "./connection.js";

/** There is no browser here that works. */
export class NoBrowser extends Error {
  constructor(cause: string) {
    super(`${cause} Install Chromium, or set ASSAY_CHROMIUM to the path of its executable.`);
  }
}

export interface Browser {
  page: Page;
  close(): Promise<void>;
}

// Ubuntu's `chromium` is a snap, which cannot start in a sandbox, so Chrome comes first.
const NAMES = ["google-chrome", "chromium", "chromium-browser"];
const MAC_APPS = ["Google Chrome", "Chromium"].map((name) => `/Applications/${name}.app/Contents/MacOS/${name}`);

const FLAGS = [
  "--headless",
  "--remote-debugging-port=0",
  // Its own sandbox cannot nest inside assay's.
  "--no-sandbox",
  "--no-first-run",
  "--disable-gpu",
  "--disable-dev-shm-usage",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-extensions",
  "--use-mock-keychain",
  "--password-store=basic",
  "--no-startup-window",
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
];

/** The system's Chromium, if it has one. */
export function findChromium(): string | undefined {
  const { ASSAY_CHROMIUM: named, PATH = "" } = process.env;
  const onPath = NAMES.flatMap((name) => PATH.split(delimiter).map((folder) => join(folder, name)));
  return (named ? [named] : [...onPath, ...MAC_APPS]).find((path) => existsSync(path));
}

/** Starts Chromium in a sandbox of its own, since a page of the host can hold a plugin's code. */
export async function openBrowser(sandboxing: Sandboxing): Promise<Browser> {
  const found = findChromium();
  if (!found) throw new NoBrowser("No browser was found.");
  const executable = realpathSync(found);
  const box = new Sandbox(sandboxing, [dirname(executable)]);
  const launched = box.launch([executable, ...FLAGS, `--user-data-dir=${join(box.home, "profile")}`]);
  const close = async (): Promise<void> => {
    await launched.end();
    await rm(box.root, { recursive: true, force: true });
  };
  try {
    const [{ chromium }, address] = await Promise.all([import("playwright-core"), addressOf(launched)]);
    const browser = await chromium.connectOverCDP(address, { timeout: DEADLINE_MS });
    const page = await browser.newPage({ locale: "en-US", viewport: { width: 1000, height: 700 } });
    // A page costs several times what a call to the host does.
    page.setDefaultTimeout(3 * DEADLINE_MS);
    return { page, close };
  } catch (error) {
    await close();
    throw error;
  }
}

function addressOf(launched: Launched): Promise<string> {
  return new Promise((resolve, reject) => {
    let printed = "";
    const fail = (what: string): void => reject(new NoBrowser(`The browser ${what}: ${printed.trim().slice(-400)}`));
    launched.stdout.resume();
    launched.stderr.on("data", (chunk: string) => {
      printed = (printed + chunk).slice(-8192);
      const address = /DevTools listening on (ws:\S+)\n/.exec(printed)?.[1];
      if (address) resolve(address);
    });
    void launched.exited.then((code) => fail(`exited with code ${code}`));
    setTimeout(fail, DEADLINE_MS, `did not start within ${DEADLINE_MS / 1000} s`).unref();
  });
}
