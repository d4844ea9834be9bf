// Runs the suite "live" against a real model, and writes its report.
import { rmSync } from "node:fs";
import { endpointOf, whyNotLive } from "../dist/harness/cases/runner/live.js";
import { inspect } from "../dist/providers/relay/inspect.js";
import { fatalOf, forward, withoutKey } from "../dist/providers/relay/upstream.js";
import { askAssay, assay } from "./assay.mjs";

// A case has three trials. A model that needs more than 20 requests for one has lost its way.
const REQUESTS_PER_CASE = 3 * 20;
const TOKENS_PER_REQUEST = 20_000;
const TRIAL_CALL_MS = 300_000;

const QUESTION = { role: "user", content: "Say ok." };
const TRIAL_CALLS = {
  chat: { stream: true, messages: [QUESTION] },
  responses: { stream: true, input: [QUESTION] },
  messages: { stream: true, messages: [QUESTION], max_tokens: 64 },
  gemini: { contents: [{ role: "user", parts: [{ text: QUESTION.content }] }] },
};

const [url, model, ...options] = process.argv.slice(2);
if (!url || !model) stop("Usage: npm run live -- <url> <model> [options of assay run]", 2);
Object.assign(process.env, { ASSAY_LIVE_URL: url, ASSAY_LIVE_MODEL: model });
const runSuite = (...more) => askAssay("run", "--suite", "live", ...options, ...more);

try {
  await makeTrialCall(endpointOf({}));
  // Without --live each case is planned and then blocked, and nothing is sent.
  const plan = await runSuite();
  rmSync(plan.ledger, { recursive: true });
  process.env.ASSAY_LIVE_MAX_REQUESTS ||= String(plan.results.length * REQUESTS_PER_CASE);
  process.env.ASSAY_LIVE_MAX_TOKENS ||= String(process.env.ASSAY_LIVE_MAX_REQUESTS * TOKENS_PER_REQUEST);

  const { ledger, verdict, meaning, reasons, exitCode } = await runSuite("--live", "--fresh");
  await assay("report", ledger, "--out", "reports/live.html");
  stop([`\nThe live suite is ${verdict}. ${meaning}`, ...reasons, `Its ledger is ${ledger}.`].join("\n"), exitCode);
} catch (error) {
  stop([error.stdout || error.shortMessage || error.message, error.remedy].join("\n").trim(), error.exitCode ?? 3);
}

async function makeTrialCall(config) {
  const lacking = whyNotLive(true, config);
  if (lacking) stop(`${lacking} For a server that takes none, set it to "none".`, 2);
  const endpoint = { ...config, key: process.env[config.keyVariable] };
  const response = await forward(endpoint, TRIAL_CALLS[endpoint.dialect], AbortSignal.timeout(TRIAL_CALL_MS)).catch(
    ({ message, code }) =>
      stop(
        `The trial call got no answer: ${withoutKey(message || code, endpoint.key)}. Check the base URL, and that the server is running.`,
        3,
      ),
  );
  const found = inspect(response);
  const fatal = fatalOf(response, found, endpoint);
  if (fatal) stop(`The trial call failed. ${fatal.message} ${fatal.remedy}`, 3);
  if (response.status !== 200 || found.error)
    stop(
      `The trial call failed with ${response.status}: ${response.body.slice(0, 500)}\nCheck ASSAY_LIVE_DIALECT, or try again later.`,
      3,
    );
  console.error(`${model} answered the trial call.`);
}

function stop(message, status) {
  console.error(message);
  process.exit(status);
}
