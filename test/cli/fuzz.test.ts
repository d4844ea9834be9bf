import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { readVariables } from "../../harness/check/inputs.js";
import { parseConfig } from "../../harness/config/load.js";
import { AssayError } from "../../harness/errors.js";
import { parseReviewers } from "../../harness/gate/signatures.js";
import { parsePins } from "../../harness/provision/binaries/lock.js";
import { parseSpec } from "../../harness/provision/packages/spec.js";

const holds = (...parts) => fc.assert(fc.property(...parts), { seed: 11, numRuns: 300 });
const anyText = fc.string({ unit: "binary" });

/** Texts that are nearly right reach further into a parser than random ones. */
const damaged = (sample) =>
  fc
    .tuple(fc.nat(sample.length), fc.nat(8), fc.oneof(anyText, fc.constantFrom("", "\r\n", "\uFEFF", "=", '"', " ")))
    .map(([at, cut, put]) => sample.slice(0, at) + put + sample.slice(at + cut));

const suite = { files: "*.case.ts", subject: ".", hosts: ["2.2.5"], bd: ["1.0.5"], options: {} };
const configs = fc.oneof(
  fc.dictionary(fc.constantFrom("suites", "requirements", "knownFailures", "policy", "live"), fc.anything()),
  fc
    .dictionary(fc.constantFrom(...Object.keys(suite)), fc.anything())
    .map((odd) => ({ suites: { a: { ...suite, ...odd } } })),
);

describe("what users write is read, or refused with a remedy", () => {
  test.each([
    ["a host", (text) => parseSpec("opencode", text), damaged("2.2.5=./bin/opencode")],
    ["a variable", (text) => readVariables([text]), damaged("API_KEY=12345678")],
    ["a reviewer", (text) => parseReviewers([text]), damaged("ada@example.com ssh-ed25519 AAAAC3Nz laptop")],
    ["a lock", (text) => parsePins(text, "lock"), damaged('{"format":1,"opencode":{"2.2.5":{}},"bd":{}}')],
    ["a config", parseConfig, configs],
  ])("%s", (_, parse, inputs) => {
    const seen = new Set();
    holds(fc.oneof(inputs, anyText), (input) => {
      try {
        parse(input);
        seen.add("read");
      } catch (error) {
        expect(error).toBeInstanceOf(AssayError);
        expect(error).toMatchObject({ exitCode: 2, remedy: expect.stringMatching(/\w/) });
        seen.add("refused");
      }
    });
    expect(seen).toEqual(new Set(["read", "refused"]));
  });
});

test("a local binary's path and a variable's value arrive as they were written", () =>
  holds(fc.oneof(anyText, damaged("a=b\nc")), (text) => {
    expect(parseSpec("bd", `1.0.5=${text}`)).toEqual({ version: "1.0.5", path: text });
    expect(readVariables([`NAME=${text}`]).env).toEqual({ NAME: text });
  }));

test("reviewers are the same with CRLF, a byte-order mark and comments", () => {
  const reviewer = fc.record({
    name: fc.emailAddress(),
    key: fc.base64String({ minLength: 4 }).map((key) => `ssh-ed25519 AAAA${key}`),
  });
  holds(fc.array(reviewer.filter(({ name }) => !name.startsWith("#"))), (reviewers) => {
    const lines = reviewers.flatMap(({ name, key }) => [`${name}\t${key}`, "# on leave"]);
    expect(parseReviewers([`\uFEFF${lines.join("\r\n")}`])).toEqual(reviewers);
  });
});
