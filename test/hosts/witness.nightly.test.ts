import { expect, test } from "vitest";
import { assayJson, folderWith, HOSTS } from "../support/assay.js";

test("a plugin is seen to load on 1.x though the host drops an idle connection at that moment", async () => {
  const folder = folderWith({
    // It leaves a connection idle, and holds the host up until that is due to be closed.
    "slow.js": `export default { id: "slow", async server({ client }) {
      return { async config() {
        await client.app.log({ body: { service: "slow", level: "info", message: "here" } });
        await Bun.sleep(200);
        Bun.sleepSync(7000);
      } };
    } };`,
    "a.case.ts": `import { expect, test } from "opencode-assay";
      test("loads", async ({ open }) => {
        expect(await (await open()).plugins()).toMatchObject([{ status: "active" }]);
      });`,
  });

  const run = await assayJson(folder, ["run", "--subject", "slow.js", "--host", HOSTS[0]]);

  expect(run.results).toMatchObject([{ outcome: "passed" }]);
});
