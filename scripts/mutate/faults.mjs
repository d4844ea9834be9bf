// Each fault replaces `from`, which must occur exactly once in plugin/src/<file>, with `to`.
// `caughtBy` is a file of cases/plugin/ and the beginning of a title in it.
export const faults = [
  {
    name: "writes lose --sandbox",
    file: "operations/argv.ts",
    from: '["--json", "--actor", actor, "--sandbox"]',
    to: '["--json", "--actor", actor]',
    caughtBy: ["writes", "a note, a reason and a title of --"],
  },
  {
    name: "a note replaces the earlier ones",
    file: "operations/argv.ts",
    from: '"--append-notes"',
    to: '"--notes"',
    caughtBy: ["writes", "a short id, a repeated claim"],
  },
  {
    name: "every session has the same actor",
    file: "actor.ts",
    from: /\.update\(`.*?`\)/,
    to: ".update(agent)",
    caughtBy: ["concurrency", "of two sessions that race"],
  },
  {
    name: "the permission check is skipped",
    file: "operations/call.ts",
    from: /await caller\.ask\("shell".*/,
    to: "",
    caughtBy: ["permissions", "denying bd update blocks"],
  },
  {
    name: "always saves a grant",
    file: "hosts/v2/tools.ts",
    from: "save: []",
    to: 'save: ["bd *"]',
    caughtBy: ["operations", "each of the eleven operations"],
  },
  {
    name: "permission is asked for the session's agent, not the caller",
    file: "hosts/v2/tools.ts",
    from: "{ sessionID, agent, action,",
    to: "{ sessionID, action,",
    caughtBy: ["permissions", "a switch to a permissive agent"],
  },
  {
    name: "stopOnDecline does nothing",
    file: "hosts/v2/tools.ts",
    from: "await ctx.session.interrupt({ sessionID });",
    to: "{}",
    caughtBy: ["decline", "with stopOnDecline, a program that catches"],
  },
  {
    name: "a write is retried when its reply is cut off",
    file: "operations/call.ts",
    from: /const runs = await runInTurn\(.*\);/,
    to: '$& if (resultOf(call, actor, runs).status === "uncertain") await runInTurn(core, commands, place, signal);',
    caughtBy: ["writes", "a write that answers nonsense"],
  },
  {
    name: "exit 0 is taken as proof of a claim",
    file: "operations/writes.ts",
    from: 'issue.assignee === actor && issue.status === "in_progress"',
    to: "true",
    caughtBy: ["writes", "a write that answers nonsense"],
  },
  {
    name: "an echo of the input counts as a refusal",
    file: "operations/refusals.ts",
    from: "trusted || !isEcho(fixedWords)",
    to: "true",
    caughtBy: ["writes", "a write that answers nonsense"],
  },
  {
    name: "the loser of a race is not recognised",
    file: "operations/refusals.ts",
    from: "/issue already claimed by ",
    to: "/issue already taken by ",
    caughtBy: ["concurrency", "of two sessions that race"],
  },
  {
    name: "an unknown origin is reported as linked",
    file: "operations/writes.ts",
    from: 'run.stderr.includes("failed to add dependency")',
    to: "false",
    caughtBy: ["writes", "create says linked only"],
  },
  {
    name: "a list that was cut is called complete",
    file: "operations/reads.ts",
    from: "rows.length > limit || found.length >= rowsToAskFor(input) ? false : provable || null",
    to: "provable || null",
    caughtBy: ["reads", "find sends each view's filters"],
  },
  {
    name: "limits count characters, not bytes",
    file: "operations/fields.ts",
    from: "Buffer.byteLength(value) > bytes",
    to: "value.length > bytes",
    caughtBy: ["inputs", "invalid input is thrown"],
  },
  {
    name: "writes run side by side",
    file: "operations/call.ts",
    from: "core.queue.run(isWrite(call),",
    to: "core.queue.run(false,",
    caughtBy: ["concurrency", "eight notes sent at once"],
  },
  {
    name: "bd version runs before every call",
    file: "bd/guard.ts",
    from: "this.#known = { stamp: executable.stamp, version };",
    to: "",
    caughtBy: ["concurrency", "a call costs two processes"],
  },
  {
    name: "an old store is opened",
    file: "bd/guard.ts",
    from: "if (this.options.autoMigrate) return ready;",
    to: "return ready;",
    caughtBy: ["permissions", "a hold is thrown before the prompt"],
  },
  {
    name: "a fresh clone is primed",
    file: "bd/guard.ts",
    from: 'workspace.embedded ? { result: "no-store", version } : ready',
    to: "ready",
    caughtBy: ["guard", "a fresh clone is held"],
  },
  {
    name: "Stop kills bd but not its process group",
    file: "bd/run.ts",
    from: "process.kill(-child.pid,",
    to: "process.kill(child.pid,",
    caughtBy: ["stop", "Stop during a get"],
  },
  {
    name: "Stop leaves the prompt on screen",
    file: "operations/prompt.ts",
    from: /await prompt\.withdraw\(\).*/,
    to: "",
    caughtBy: ["stop", "Stop withdraws its own prompt"],
  },
  {
    name: "an uncertain write leaves no gap",
    file: "operations/results.ts",
    from: /session\.recovery\.record\(.*/,
    to: "",
    caughtBy: ["stop", "Stop during the first of three writes"],
  },
  {
    name: "prime is loaded again for every turn",
    file: "context/prime.ts",
    from: "return session.prime.get(",
    to: "session.prime.drop(); $&",
    caughtBy: ["concurrency", "a call costs two processes"],
  },
];

/** The source with the fault in it. Throws where the source has moved on, since such a fault would test nothing. */
export function applyFault(source, { name, file, from, to }) {
  const count = source.split(from).length - 1;
  if (count !== 1)
    throw new Error(`The fault "${name}" matches plugin/src/${file} ${count} times. Make it match once.`);
  return source.replace(from, to);
}
