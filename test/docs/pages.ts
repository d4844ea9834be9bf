// Reads the manual's pages.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { globSync } from "tinyglobby";
import { repository } from "../support/assay.js";

export const PAGES = globSync(["*.md", "docs/*.md", "plugin/TESTING.md"], { cwd: repository }).sort();

const FENCE = /^```(\w*)\n(.*?)^```$/gms;

export const readPage = (page) => readFileSync(join(repository, page), "utf8");

export const readProse = (page) => readPage(page).replace(FENCE, "");

export const readBlocks = (page, ...languages) =>
  [...readPage(page).matchAll(FENCE)].flatMap(([, language, code]) => (languages.includes(language) ? code : []));

/** The anchor that GitHub gives a heading. */
export const slug = (heading) =>
  heading
    .toLowerCase()
    .replace(/[^\p{L}\p{N} _-]/gu, "")
    .replaceAll(" ", "-");
