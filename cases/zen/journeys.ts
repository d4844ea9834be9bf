// What an integrator does with Zen or Go through `opencode run`. The same journeys run scripted and live.
import { randomBytes } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { compute, expect, type Fixtures, hold, live, read, type Step, say, shell, together } from "opencode-assay";

/** A model of Zen or Go, as `provider/name`, and whether the real one answers. */
export interface Target {
  model: string;
  isLive: boolean;
}

/** Opens a project with a new key for the model's provider. */
export async function connect({ open, simulated }: Fixtures, { model, isLive }: Target, files = {}) {
  if (!isLive) simulated("a script answered in place of Zen and Go");
  const key = `sk-zen-${randomBytes(12).toString("hex")}`;
  const project = await open({ credentials: { [model.split("/")[0]]: key }, model, files });
  const run = (prompt: string, steps: Step[]) => project.cli(prompt, isLive ? [live()] : steps, { model });
  return { project, key, run };
}

export const journeys: Record<string, (fixtures: Fixtures, target: Target) => Promise<void>> = {
  async "text, accents, quotes and nested JSON arrive exactly"(fixtures, target) {
    const { run } = await connect(fixtures, target);
    const text = 'café 雪 🦀 "quoted" {"a":{"b":[1,null,{"c":"back\\\\slash"}]}}';
    const prompt = `Reply with exactly this line and nothing else: ${text}`;

    const result = await run(prompt, [say(text)]);

    expect([result.exit, result.text.trim()]).toEqual([0, text]);
    expect(result.requests[0].messages.map((message) => message.text)).toContain(prompt);
  },

  async "a file's unseen token arrives exactly, and the key shows nowhere"(fixtures, target) {
    // It is fixed, so that a recorded reply still holds when it is replayed.
    const token = "TOKEN-7Q4X9K2M";
    const { project, key, run } = await connect(fixtures, target, { "token.txt": `${token}\n` });
    const repeat = compute(({ text }) => say(/TOKEN-\w+/.exec(text)?.[0] ?? "no token"));

    const result = await run("Read token.txt, and reply with its one word and nothing else.", [
      read("token.txt"),
      repeat,
    ]);

    expect(result.requests[0].text).not.toContain(token);
    expect([result.exit, result.text.trim()]).toEqual([0, token]);
    expect(JSON.stringify(result.requests[0].headers), "the key was used").toContain(key);
    const shown = [result.stdout, result.stderr, ...Object.values(project.output()), ...filesIn(project.directory)];
    const sent = result.requests.map(({ raw }) => raw.toString());
    expect([...shown, ...sent].filter((text) => text.includes(key))).toEqual([]);
  },

  async "two calls in one response both run"(fixtures, target) {
    const { project, run } = await connect(fixtures, target);
    const prompt = "Make two shell calls at once, in one response: touch a in one, and touch b in the other.";

    const result = await run(prompt, [together(shell("touch a"), shell("touch b")), say("done")]);

    expect(result.requests[1].messages.find(({ calls }) => calls)?.calls).toHaveLength(2);
    expect((await project.changes()).map(({ path }) => path)).toEqual(["a", "b"]);
  },

  async "the catalog lists the model, eight times over"(fixtures, target) {
    const { project } = await connect(fixtures, target);

    for (let time = 0; time < 8; time++) expect(await project.models({ cli: true })).toContain(target.model);
  },

  async "a model that is not in the catalog is refused before any request"(fixtures, target) {
    const { project } = await connect(fixtures, target);

    const result = await project.cli("hello", [], { model: `${target.model}-unlisted` });

    expect(result.exit).not.toBe(0);
    expect([...project.requests, ...project.traffic]).toEqual([]);
  },

  async "a cancelled run ends its process, and the next run works"(fixtures, target) {
    const { project, run } = await connect(fixtures, target);
    const held = hold(say("never finished"), { midStream: true });
    const cancel = new AbortController();
    void held.reached.then(() => cancel.abort());

    const cancelled = await project.cli("Count to a million.", [held], { model: target.model, signal: cancel.signal });
    // 2.1.2 may exit before it has sent its interrupt. The server that it was attached to then goes on with the turn.
    held.release();
    const next = await run("Reply with exactly the word ready.", [say("ready")]);

    expect(cancelled.exit, "a cancelled run is no success").not.toBe(0);
    expect([next.exit, next.text.trim()]).toEqual([0, "ready"]);
  },
};

const filesIn = (folder: string): string[] =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => readFileSync(join(entry.parentPath, entry.name), "utf8"));
