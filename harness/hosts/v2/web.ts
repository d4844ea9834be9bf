import type { Page } from "playwright-core";
import type { DrivenHost } from "../driver.js";
import type { Decision, WebUi } from "../types.js";
import type { V2Sessions } from "./sessions.js";

const BUTTONS: Record<Decision, string> = { once: "Allow once", always: "Allow always", reject: "Deny" };

/** Opens a session in the web UI that the host serves. */
export async function openWebUi(page: Page, host: DrivenHost, sessions: V2Sessions, id: string): Promise<WebUi> {
  const { url } = host.connection;
  const token = btoa(`opencode:${host.password}`);
  const server = Buffer.from(url).toString("base64url");
  await page.goto(`${url}/server/${server}/session/${id}?auth_token=${encodeURIComponent(token)}`);
  // The prompt box comes first, and does not send until the model is known.
  await page.locator('[data-action="composer-model"]').waitFor();

  const box = page.locator('[data-component="composer-editor"]');
  const entries = page.locator("[data-suggestion-id]");
  const dock = page.locator('[data-component="dock-prompt"][data-kind="permission"]');

  return {
    async suggest(typed) {
      await box.fill(typed);
      await entries.first().waitFor();
      const ids = await Promise.all((await entries.all()).map((entry) => entry.getAttribute("data-suggestion-id")));
      return ids.map((each) => String(each).replace(/^custom\./, ""));
    },
    async send(input, onAccepted) {
      if ("text" in input) await box.fill(input.text);
      else {
        await box.fill(`/${input.command}`);
        await page.locator(`[data-suggestion-id=${JSON.stringify(`custom.${input.command}`)}]`).click();
        await page.keyboard.insertText(input.args);
      }
      return sessions.execute(id, () => box.press("Enter").then(onAccepted));
    },
    permission: () => dock.innerText(),
    async answer(decision) {
      const button = await dock.getByRole("button", { name: BUTTONS[decision] }).elementHandle();
      const replied = page.waitForResponse((response) => /\/permission\/[^/]+\/reply/.test(response.url()));
      await Promise.all([replied, button?.click()]);
      // The dock lingers after an answer, and a click on it would then be lost.
      await button?.waitForElementState("hidden");
      return (await replied).ok();
    },
    stop: () => page.locator('[data-action="composer-submit"][aria-label="Stop"]').click(),
  };
}
