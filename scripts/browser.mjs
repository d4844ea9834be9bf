import { chromium } from "playwright-core";
import { findChromium } from "../dist/harness/hosts/browser.js";

/** Starts the system's Chromium, to look at a report. */
export function launchBrowser() {
  const executablePath = findChromium();
  if (!executablePath) throw new Error("No browser was found. Install Chromium, or name it in ASSAY_CHROMIUM.");
  return chromium.launch({ executablePath, args: ["--host-resolver-rules=MAP * ~NOTFOUND"] });
}
