/** A shorter value turns up inside other words by chance, so it is looked for only as a word of its own. */
const SHORTEST_INSIDE_WORDS = 6;

/** From this length, a file that holds a secret does not hold it by chance, as it may hold the password "postgres". */
export const isLongSecret = (secret: string): boolean => secret.length >= 16;

/** A value that switches something on or off. Hiding it in a text would tell what it is. */
export const isSwitch = (value: string): boolean => /^(|0|1|true|false|yes|no|on|off|none|null)$/i.test(value);

/** Whether a variable, a header or a setting has the name of a secret. `KEYBOARD`, `TOKEN_FILE` and `maxTokens` do not. */
export const isSecretName = (name: string): boolean =>
  /keys?(?![a-z])|token(?!i[sz])|secret|(?<!by)pass(w|phrase|$)|credential/i.test(name) &&
  !/[_-](path|file|dir)$|max.*tokens/i.test(name);

export const isEnvFile = (path: string): boolean => /(^|\/)\.env(\.[^/]*)?$/.test(path);

/** The values of the variables that are named like a secret, and of those in `names`. */
export function secretsInEnvironment(names: (string | undefined)[] = []): string[] {
  return Object.entries(process.env).flatMap(([name, value = ""]) =>
    !isSwitch(value) && (names.includes(name) || isSecretName(name)) ? value : [],
  );
}

/** The secrets in options or variables: all that lies under the name of one, at any depth, and the password of a login. */
export function secretsInSettings(value: unknown, isSecret = false): string[] {
  if (typeof value === "object") {
    return Object.entries(value ?? {}).flatMap(([name, inner]) =>
      secretsInSettings(inner, isSecret || isSecretName(name) || /auth(?!or(?!iz))|cookie|webhook/i.test(name)),
    );
  }
  if (typeof value !== "string" && typeof value !== "number") return [];
  const passwords = String(value).match(/(?<=:\/\/[^/:@\s]*:)[^/\s]+(?=@)|(?<=\bpassword=)[^;&\s]+/gi) ?? [];
  return isSecret && value !== "" ? [String(value), ...passwords] : passwords;
}

/** Every spelling of the secrets that is looked for inside any text, longest first. */
export function secretForms(secrets: string[]): string[] {
  const forms = secrets
    .filter((secret) => secret.length >= SHORTEST_INSIDE_WORDS)
    .flatMap((secret) => [secret, ...base64Forms(secret)])
    .flatMap(escapedForms);
  return [...new Set(forms)].sort((a, b) => b.length - a.length);
}

/** The spellings of the secrets that `secretForms` finds too short. */
export const shortForms = (secrets: string[]): string[] =>
  secrets
    .filter((secret) => secret.length < SHORTEST_INSIDE_WORDS)
    .flatMap((secret) => [secret, Buffer.from(secret).toString("base64")])
    .flatMap(escapedForms);

/** Finds these texts. A short one is not found inside a word, a version, a time or a `<placeholder>`. */
export function wordPattern(forms: string[]): RegExp {
  const patterns = [...new Set(forms)]
    .sort((a, b) => b.length - a.length)
    .map((form) => {
      const literal = form.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
      if (form.length >= SHORTEST_INSIDE_WORDS) return literal;
      const word = `${literal}(?<=(?:^|[^a-zA-Z\\d]|\\\\[nrt]|%[\\da-fA-F]{2})${literal})(?![a-zA-Z\\d]|(?<=<${literal})>)`;
      return /^\d+$/.test(form) ? `(?<!\\d[-.:])${word}(?![-.:]\\d)` : word;
    });
  return new RegExp(patterns.join("|") || "(?!)", "g");
}

/**
 * Rejoins what a stream sent in pieces: the strings found under one key in successive JSON documents, which stand
 * alone or in the `data:` lines of server-sent events.
 */
export class StreamJoiner {
  readonly #joined = new Map<string, string>();

  add(text: string): this {
    for (const line of text.split("\n")) {
      const payload = line.replace(/^data: ?/, "");
      if (!this.#addJson(payload)) this.#extend(payload === line ? "other lines" : "data", payload.trimEnd());
    }
    return this;
  }

  holds(forms: string[]): boolean {
    return [...this.#joined.values()].some((text) => forms.some((form) => text.includes(form)));
  }

  #addJson(text: string): boolean {
    // Most lines are prose, and an exception for each would cost more than all the rest.
    if (!/^[{["].*[}\]"]\s*$/s.test(text)) return false;
    try {
      JSON.parse(text, (key, value) => (typeof value === "string" ? this.#extend(key, value) : value));
      return true;
    } catch {
      return false;
    }
  }

  #extend(key: string, piece: string): void {
    this.#joined.set(key, (this.#joined.get(key) ?? "") + piece);
  }
}

const escapedForms = (form: string) => [
  form,
  ...urlForms(form),
  ...jsonForms(form),
  ...jsonForms(form).map(escapeJson),
];

// Inside longer base64 a secret can start at any of three offsets. Only the characters that it alone decides are kept.
function base64Forms(secret: string): string[] {
  return (["base64", "base64url"] as const).flatMap((encoding) => [
    Buffer.from(secret).toString(encoding),
    ...[0, 1, 2].map((offset) => {
      const bytes = Buffer.from(" ".repeat(offset) + secret);
      return bytes.toString(encoding).slice(Math.ceil((offset * 4) / 3), Math.floor((bytes.length * 4) / 3));
    }),
  ]);
}

function urlForms(text: string): string[] {
  // Half a surrogate pair cannot be encoded, and UTF-8 replaces it.
  const secret = Buffer.from(text).toString();
  const forms = [
    encodeURIComponent(secret),
    encodeURI(secret),
    new URLSearchParams({ "": secret }).toString().slice(1),
  ];
  return [...forms, ...forms.map((form) => form.replace(/%[0-9A-F]{2}/g, (code) => code.toLowerCase()))];
}

// Encoders differ in what they escape: PHP adds slashes, Python all but ASCII, Go and .NET what HTML reserves.
function jsonForms(secret: string): string[] {
  const plain = escapeJson(secret);
  const coded = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  const forms = [/[^ -~]/g, /[<>&]/g, /[<>&'+=]/g].map((escaped) => plain.replace(escaped, coded));
  return [plain, plain.replaceAll("/", "\\/"), ...forms, secret.replace(/./gs, coded)];
}

const escapeJson = (text: string) => JSON.stringify(text).slice(1, -1);
