const rules: [RegExp, string][] = [
  [/\b\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:?\d\d)?)?\b/g, "<time>"],
  [/\b(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? (?:[A-Z][a-z]{2} \d\d?|\d\d? [A-Z][a-z]{2}),? \d{4}\b/g, "<time>"],
  [/\b\d\d:\d\d:\d\d(?:\.\d+)?\b/g, "<time>"],
  // Seconds or milliseconds since 1970, from 2020 to 2065.
  [/\b(?:1[6-9]|2\d)\d{8}(?:\d{3})?\b/g, "<time>"],
  [/\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b/gi, "<id>"],
  [
    /\b(ses|msg|prt|per|evt|call|toolu|tool|resp|rs|fc|sh|job|prj|pty|chatcmpl)([_-])(?=[a-z]*[A-Z\d])[A-Za-z\d]{8,}\b/g,
    "$1$2<id>",
  ],
  [/(?<!\d\.)\b[0-9a-f]{12,64}\b/g, "<id>"],
  // The issues of the tracker that a case is given.
  [/(?<![\w-])p-(?:(?:wisp|mol)-)?[0-9a-z]{3,8}\b/g, "p-<id>"],
  [/\b(127\.0\.0\.1|localhost):\d+/g, "$1:<port>"],
];

/** Takes out of a text what differs from run to run although the inputs are the same. */
export function normalize(text: string): string {
  return rules.reduce((rest, [found, name]) => rest.replace(found, name), text);
}
