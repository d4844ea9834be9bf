import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

/** Starts the system's Chromium, to look at a report. */
export function launchBrowser() {
  const places = process.env.PATH.split(delimiter).flatMap((folder) =>
    ["chromium", "chromium-browser", "google-chrome"].map((name) => join(folder, name)),
  );
  const executablePath = places.find((path) => existsSync(path));
  return chromium.launch(executablePath ? { executablePath } : { channel: "chrome" });
}
