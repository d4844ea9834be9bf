// Takes the user's folders, and whatever looks like a key, out of an exported session.
import { SECRET } from "../../ledger/scrub.js";
import { isSecretName } from "../../ledger/secrets.js";
import { escapeRegExp } from "../../text.js";
import { PROJECT } from "../actions.js";

const KEYS = [
  /-----BEGIN [A-Z ]{0,30}PRIVATE KEY[\s\S]*?(-----END [A-Z ]{0,40}-----|$)/g,
  /\b([sprx]k[-_]|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|npm_|hf_|gsk_|xai-|AIza)(?=[\w-]{0,80}[\dA-Z])[\w-]{16,}/g,
  /\b(AKIA|ASIA)[A-Z\d]{16}\b/g,
  /(?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*/g,
  /(?<=\b(Bearer|Basic) )(?=\S{0,80}[\d=])[\w.~+/=-]{12,}/g,
  /(?<=:\/\/[^/:@\s]{0,80}:)[^/\s@]{1,200}(?=@)/g,
  // A long run of digits and letters of both cases. A commit's hash has one case only.
  /(?<![a-zA-Z\d])(?=[a-zA-Z]*\d)(?=[A-Z\d]*[a-z])(?=[a-z\d]*[A-Z])[a-zA-Z\d]{32,}/g,
];

const NAMED_VALUE = /(?<![\w-])([\w-]{1,60})(\\?["']? ?[:=] ?\\?["']?)(?=([^\s"'`\\,;&(){}<>]{6,200}))/g;
const HOME = /(?<![\w.-])(\/home\/|\/Users\/|[A-Za-z]:[\\/]{1,2}Users[\\/]{1,2})[^\\/\s"'`:]+/g;

/** A copy of plain data. `directory` is the user's project. */
export function clean<Value>(data: Value, directory: string): Value {
  const folder = folderPattern(directory);
  const cleanText = (text: string): string =>
    hideNamedValues(KEYS.reduce((rest, key) => rest.replace(key, SECRET), text))
      .replace(folder, PROJECT)
      .replace(HOME, "/home/user");
  const copy = (value: unknown, name = ""): unknown => {
    if (typeof value === "string") return isKey(name, value) ? SECRET : cleanText(value);
    if (typeof value !== "object" || value === null) return value;
    if (Array.isArray(value)) return value.map((each) => copy(each, name));
    return Object.fromEntries(Object.entries(value).map(([key, each]) => [cleanText(key), copy(each, key)]));
  };
  return copy(data) as Value;
}

/** As a path, in a URL, and in JSON. */
function folderPattern(directory: string): RegExp {
  const path = Buffer.from(directory).toString();
  const slashed = path.replaceAll("\\", "/");
  const forms = [path, slashed, encodeURI(slashed), encodeURIComponent(path), JSON.stringify(path).slice(1, -1)];
  return path.length > 1 ? new RegExp(`(?:${forms.map(escapeRegExp).join("|")})(?![\\w-])`, "g") : /(?!)/g;
}

function hideNamedValues(text: string): string {
  const found = [...text.matchAll(NAMED_VALUE)].flatMap(([, name = "", , value = ""]) =>
    isKey(name, value) ? value : [],
  );
  const longestFirst = [...new Set(found)].sort((one, other) => other.length - one.length);
  return found.length > 0 ? text.replace(new RegExp(longestFirst.map(escapeRegExp).join("|"), "g"), SECRET) : text;
}

// Source code is full of `token: string` and `key = name`, which must stay.
function isKey(name: string, value: string): boolean {
  if (!isSecretName(name) || /^keys?$/.test(name) || !/^\S{6,}$/.test(value)) return false;
  return /\d/.test(value) || (name === name.toUpperCase() && !/^\$|\benv\b/.test(value));
}
