const NAMED: Record<string, string> = {
  enter: "\r",
  // A lone escape character could be taken for the start of the next key.
  escape: "\x1b[27u",
  tab: "\t",
  "shift+tab": "\x1b[Z",
  backspace: "\x7f",
  delete: "\x1b[3~",
  space: " ",
  up: "\x1b[A",
  down: "\x1b[B",
  right: "\x1b[C",
  left: "\x1b[D",
  home: "\x1b[H",
  end: "\x1b[F",
  pageup: "\x1b[5~",
  pagedown: "\x1b[6~",
  ...Object.fromEntries([..."PQRS"].map((letter, at) => [`f${at + 1}`, `\x1bO${letter}`])),
  ...Object.fromEntries([15, 17, 18, 19, 20, 21, 23, 24].map((code, at) => [`f${at + 5}`, `\x1b[${code}~`])),
};

/** What a terminal sends for a key. Playwright's names work too, such as `ArrowDown` and `Control+p`. */
export function encodeKey(key: string): string {
  if ([...key].length === 1) return key;
  const name = key.toLowerCase().replace("arrow", "").replace("control+", "ctrl+").replace(/^esc$/, "escape");
  if (Object.hasOwn(NAMED, name)) return NAMED[name] as string;
  if (/^ctrl\+[a-z]$/.test(name)) return String.fromCharCode(name.charCodeAt(5) - 96);
  if (name.startsWith("alt+")) return `\x1b${encodeKey(key.slice(4))}`;
  const known = Object.keys(NAMED).filter((each) => !/^f\d/.test(each));
  throw new Error(
    `There is no key "${key}". Press a character, ctrl+<letter>, alt+<key>, f1 to f12, or ${known.join(", ")}.`,
  );
}
