// The one place that knows what differs from run to run although the inputs are the same.

type Rule = [found: RegExp, placeholder: string];

/** Users' stored snapshots hold these placeholders, so a change here breaks their cases. Add to `FURTHER_RULES` instead. */
const SNAPSHOT_RULES: Rule[] = [
  [/<case-\d+>/g, "<case>"],
  [/<sandbox>\/home\/\S*?\/node_modules\//g, "<packages>/"],
  [/\b[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}\b/g, "<id>"],
  [/\b\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:?\d\d)?)?/g, "<date>"],
  [/\b[A-Z][a-z]{2},? ([A-Z][a-z]{2} \d\d|\d\d [A-Z][a-z]{2}) \d{4}( \d\d:\d\d:\d\d GMT(\+\d{4})?)?/g, "<date>"],
  [/\b1\d{12}\b/g, "<date>"],
  [/(?<=(127\.0\.0\.1|localhost):)\d+/g, "<port>"],
];

/** It also takes a name such as `call_function` for an id, which would hide a change from a comparison. */
const SNAPSHOT_ID: Rule = [/\b(ses|msg|prt|call|per|evt)_[A-Za-z\d]{8,}\b/g, "<id>"];

const FURTHER_RULES: Rule[] = [
  [/\b(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? (?:[A-Z][a-z]{2} \d\d?|\d\d? [A-Z][a-z]{2}),? \d{4}\b/g, "<date>"],
  // A time of day, also where a text was cut inside the date before it.
  [/(?:[\d-]{0,10}T|\b)\d\d:\d\d:\d\d(?:\.\d+)?Z?\b/g, "<date>"],
  // Seconds or milliseconds since 1970, from 2020 to 2065.
  [/\b(?:1[6-9]|2\d)\d{8}(?:\d{3})?\b/g, "<date>"],
  [/\b[\dA-F]{8}(?:-[\dA-F]{4}){3}-[\dA-F]{12}\b/g, "<id>"],
  [
    /\b(ses|msg|prt|per|evt|call|toolu|tool|resp|rs|fc|sh|job|prj|pty|chatcmpl)([_-])(?=[a-z]*[A-Z\d])[A-Za-z\d]{8,}\b/g,
    "$1$2<id>",
  ],
  [/(?<!\d\.)\b[\da-f]{12,64}\b/g, "<id>"],
  // Git's short hashes: those that can be no word, number or colour, and any in the line that `git commit` prints.
  [/(?<!#|\d\.)\b(?=\d*[a-f])(?=[a-f]*\d)[\da-f]{7,11}\b/g, "<id>"],
  [/(\[[\w./-]+ (?:\(root-commit\) )?)[\da-f]{7,11}\]/g, "$1<id>]"],
  [/(\bp?pid\\?"?[:= ] ?|\bkill: \()\d+/gi, "$1<pid>"],
  // The issues of the tracker that a case is given.
  [/(?<![\w-])p-(?:(?:wisp|mol)-)?[0-9a-z]{3,8}\b/g, "p-<id>"],
];

/** The objects of an indented JSON array, with the indent as the first group. */
const OBJECT_ROWS = /^( *)\{\n(?:\1 .*\n|\1\},\n\1\{\n)+\1\}/gm;
/** Lines that each hold one element of the same name, such as `<file>`. */
const ELEMENT_ROWS = /^ *<(\w+)>.*<\/\1>(?:\n *<\1>.*<\/\1>)+$/gm;

/** Puts placeholders for ids, times, ports, pids and git hashes, and sorts the rows of each listing. */
export const normalize = (text: string): string => sortRows(applyRules(text, [...SNAPSHOT_RULES, ...FURTHER_RULES]));

/** The part of `normalize` that a snapshot gets. */
export const normalizeSnapshot = (text: string): string => applyRules(text, [SNAPSHOT_ID, ...SNAPSHOT_RULES]);

/** For a comparison between hosts. Give both sides both versions, since a text may name either on any host. */
export function hideVersions(text: string, versions: string[]): string {
  return text.replace(/(?<![\d.])\d+\.\d+\.\d+(?!\.?\d)/g, (found) => (versions.includes(found) ? "<version>" : found));
}

const applyRules = (text: string, rules: Rule[]): string =>
  rules.reduce((rest, [found, placeholder]) => rest.replace(found, placeholder), text);

const sortRows = (text: string): string =>
  text.replace(OBJECT_ROWS, sortObjects).replace(ELEMENT_ROWS, (rows) => rows.split("\n").sort().join("\n"));

function sortObjects(rows: string, indent: string): string {
  const [open, close] = [`${indent}{\n`, `\n${indent}}`];
  const between = `${close},\n${open}`;
  return open + rows.slice(open.length, -close.length).split(between).map(sortRows).sort().join(between) + close;
}
