import type { Page } from "playwright-core";
import type { Step } from "../../providers/index.js";
import { NoBrowser, openBrowser } from "../hosts/browser.js";
import { whyLacking } from "../hosts/features.js";
import type { Decision, WebUi } from "../hosts/types.js";
import { Unjudged } from "./case-run.js";
import type { ProjectState } from "./project-state.js";
import type { RunningTurn, TurnStarter } from "./turn.js";

export async function openWebPage(state: ProjectState, session: string, starter: TurnStarter): Promise<WebPage> {
  const { caseRun, workspace, lease, journal } = state;
  if (!workspace.web) throw new Unjudged("not-applicable", String(whyLacking(lease.host.binary.version, "web")));
  const { page, close } = await openBrowser(caseRun.context.sandboxing).catch((error) => {
    throw error instanceof NoBrowser ? new Unjudged("blocked", error.message) : error;
  });
  caseRun.defer(async () => {
    // A page that is stuck gives no screenshot, and that must not replace the case's own failure.
    const picture = await page.screenshot({ timeout: 5000 }).catch(() => undefined);
    if (picture) journal.screenshot("at the end", picture);
    await close();
  });
  journal.placeholder(encodeURIComponent(btoa(`opencode:${lease.host.password}`)), "<token>");
  const ui = await workspace.web(page, session);
  journal.action("open the web UI");
  return new WebPage(page, state, ui, { session, starter });
}

/** A session as its user sees it in a browser. */
export class WebPage {
  readonly #state: ProjectState;
  readonly #ui: WebUi;
  readonly #of: { session: string; starter: TurnStarter };

  /** @internal */
  constructor(
    /** Playwright's page, for what the methods here do not cover. */
    readonly page: Page,
    state: ProjectState,
    ui: WebUi,
    of: { session: string; starter: TurnStarter },
  ) {
    this.#state = state;
    this.#ui = ui;
    this.#of = of;
  }

  /** Types into the prompt box, and gives the names in the slash menu. */
  async suggestions(typed: string): Promise<string[]> {
    const names = await this.#ui.suggest(typed);
    await this.screenshot(`the menu for ${typed}`);
    return names;
  }

  start(text: string, steps: Step[]): RunningTurn {
    return this.#of.starter({ text }, steps, this.#ui.send);
  }

  /** Picks the command from the slash menu, types its arguments and sends it. */
  startCommand(name: string, args: string, steps: Step[]): RunningTurn {
    return this.#of.starter({ command: name, args }, steps, this.#ui.send);
  }

  /** Waits for a permission prompt and clicks its button. Gives the text that the prompt showed. */
  async answer(decision: Decision): Promise<string> {
    const shown = await this.#ui.permission();
    await this.screenshot("a permission prompt");
    const accepted = await this.#ui.answer(decision);
    this.#state.journal.record({ kind: "answer", session: this.#of.session, decision, accepted });
    return shown;
  }

  async stop(): Promise<void> {
    await this.screenshot("before Stop");
    this.#state.journal.action("click Stop");
    await this.#ui.stop();
  }

  async screenshot(title: string): Promise<void> {
    this.#state.journal.screenshot(title, await this.page.screenshot());
  }
}
