import { execFileSync } from "node:child_process";
import { cpSync, existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { withEvidence } from "../../harness/gate/evidence.js";
import { addReview } from "../../harness/gate/reviews.js";
import { assay, cell, gate, known, newKey, oneResult, rewrite, scratch, writeRun } from "../ledger/fixture.js";

const [ada, bob] = [newKey("ada@example.com"), newKey("bob@example.com", "ecdsa")];
const trusting = (...reviewers) => ({ policy: { reviewers } });
const review = (folder, decision, { key }) =>
  withEvidence(folder, ({ summary: { head } }) => {
    const statement = { decision, head, subjects: [], verdict: "qualified", limitations: [], unproven: [], note: "" };
    return join(folder, addReview(folder, statement, key).file);
  });

test("an acceptance signs head, subject, verdict, limitations and note, and ssh-keygen alone can check it", async () => {
  const folder = writeRun({ result: oneResult({ outcome: "known-failure", knownFailures: [known] }) });
  const before = readFileSync(join(folder, "ledger.jsonl"));
  const { file, head } = JSON.parse(
    (await assay(["accept", folder, "--key", ada.key, "--note", "Read it.", "--json"])).stdout,
  );
  const input = readFileSync(join(folder, file));
  expect(JSON.parse(input)).toMatchObject({
    head,
    subjects: [{ name: "demo" }],
    verdict: "qualified",
    limitations: [known],
    note: "Read it.",
  });
  const allowed = join(scratch(), "allowed");
  writeFileSync(allowed, ada.line);
  const args = [
    "-Y",
    "verify",
    "-n",
    "assay-review",
    "-f",
    allowed,
    "-I",
    "ada@example.com",
    "-s",
    join(folder, `${file}.sig`),
  ];
  expect(String(execFileSync("ssh-keygen", args, { input }))).toContain("Good");
  expect(readFileSync(join(folder, "ledger.jsonl"))).toEqual(before);
  expect((await assay(["verify", folder, "--head", head])).stdout).toContain(`accepted  by ED25519 ${ada.fingerprint}`);
});

test("a ledger that does not qualify cannot be accepted, but can be rejected", async () => {
  const [failed, partial, good] = [
    writeRun({ result: oneResult({ outcome: "failed" }) }),
    writeRun({ ran: [cell("2.2.5")] }),
    writeRun(),
  ];
  const runs = await Promise.all(
    [
      [failed, ada.key],
      [partial, ada.key],
      [good, "absent"],
    ].map(([folder, key]) => assay(["accept", folder, "--key", key])),
  );
  expect(runs.map(({ exitCode }) => exitCode)).toEqual([1, 3, 2]);
  expect([failed, partial, good].filter((folder) => existsSync(join(folder, "acceptances")))).toEqual([]);
  expect((await assay(["accept", partial, "--key", ada.key, "--reject", "--note", "Half of it."])).exitCode).toBe(0);
  expect((await gate(partial)).faults).toEqual([expect.stringMatching(/rejected this ledger on .*Half of it/)]);
});

test("an archive takes the review inside, even where its own policy waits for one", async () => {
  const archive = join(scratch(), "evidence.tgz");
  await assay(["archive", writeRun({ run: trusting(ada.line) }), "--out", archive]);
  expect((await gate(archive)).verdict).toBe("undecided");
  await assay(["accept", archive, "--key", ada.key]);
  expect(await gate(archive)).toMatchObject({
    verdict: "qualified",
    notes: [expect.stringContaining("ada@example.com")],
  });
});

test("the gate trusts only listed reviewers, and its own list is not met by the ledger's", async () => {
  const folder = writeRun({ run: trusting(bob.line) });
  await review(folder, "accepted", bob);
  expect((await gate(folder)).verdict).toBe("qualified");
  expect((await gate(folder, trusting(ada.line))).verdict).toBe("undecided");
  await review(folder, "accepted", ada);
  expect((await gate(folder, trusting(ada.line))).verdict).toBe("qualified");
});

test.each([
  [
    "an allowed-signers line",
    "qualified",
    `a@example.com,b@example.com namespaces="git,assay-review" ${ada.published}`,
  ],
  ["the line of a .pub file", "qualified", ada.published],
  ["CRLF, a byte-order mark and comments", "qualified", `\uFEFF# reviewers\r\n\r\n${bob.line}\r\n  ${ada.line} \r\n`],
  ["a key allowed only for commits", "undecided", `ada namespaces="git" ${ada.published}`],
  ["a key that has expired", "undecided", `ada valid-before="20200101" ${ada.published}`],
  ["a key that is commented out", "undecided", `# ${ada.line}\n${bob.line}`],
])("a list with %s leaves it %s", async (_name, verdict, list) => {
  const folder = writeRun();
  await review(folder, "accepted", ada);
  expect((await gate(folder, trusting(list))).verdict).toBe(verdict);
});

test("a certificate counts for the principals that its authority's line names", async () => {
  const [authority, carol] = [newKey("authority"), newKey("carol")];
  execFileSync("ssh-keygen", ["-q", "-s", authority.key, "-I", "carol", "-n", "carol@example.com", `${carol.key}.pub`]);
  const folder = writeRun();
  await review(folder, "accepted", { key: `${carol.key}-cert.pub` });
  const under = async (names, { published }) =>
    (await gate(folder, trusting(`${names} cert-authority ${published}`))).verdict;

  expect(await under("*@example.com", authority)).toBe("qualified");
  expect(await under("*@other.test", authority)).toBe("undecided");
  expect(await under("*@example.com", bob)).toBe("undecided");
});

test("a reviewers file with no key in it is wrong usage", async () => {
  const file = join(scratch(), "reviewers");
  writeFileSync(file, `${ada.line}\nbob@example.com\n`);
  expect(await assay(["gate", writeRun(), "--reviewers", file])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining("Line 2"),
  });
});

test("a rejection outlasts a later acceptance, and cannot be taken away from under it", async () => {
  const folder = writeRun();
  const rejection = await review(folder, "rejected", bob);
  await review(folder, "accepted", bob);
  await review(folder, "accepted", ada);
  expect((await gate(folder)).verdict).toBe("not-qualified");
  expect((await gate(folder, trusting(ada.line, bob.line))).verdict).toBe("not-qualified");
  expect(await gate(folder, trusting(ada.line))).toMatchObject({
    verdict: "qualified",
    notes: expect.arrayContaining([expect.stringContaining("not a listed reviewer, rejected")]),
  });
  for (const file of [rejection, `${rejection}.sig`]) rmSync(file);
  await expect(gate(folder)).rejects.toThrow("was removed");
});

test.each([
  ["does not match its signature", (file) => rewrite(file, (text) => text.replace("rejected", "accepted"))],
  [".json.sig is missing", (file) => rmSync(`${file}.sig`)],
  [".json is missing", (file) => rmSync(file)],
])("a review of which one can say '%s' is damage", async (message, harm) => {
  const folder = writeRun();
  harm(await review(folder, "rejected", ada));
  await expect(gate(folder)).rejects.toMatchObject({ kind: "damaged", message: expect.stringContaining(message) });
});

test("a review survives CRLF, and is no good for another ledger", async () => {
  const [folder, other] = [writeRun(), writeRun({ subject: "another archive" })];
  const file = await review(folder, "accepted", ada);
  for (const name of [file, `${file}.sig`]) rewrite(name, (text) => text.replaceAll("\n", "\r\n"));
  expect((await gate(folder, trusting(ada.line))).verdict).toBe("qualified");
  cpSync(join(folder, "acceptances"), join(other, "acceptances"), { recursive: true });
  await expect(gate(other)).rejects.toThrow("a review of another ledger");
});
