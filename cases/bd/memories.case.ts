import { expect, test } from "opencode-assay";
import { CONTRACT, expectRefusal, read, remember, success } from "./support.js";

test("remember says remembered, then updated", CONTRACT, async ({ tracker }) => {
  const bd = await tracker();

  expect(success(await remember(bd, "k", "one"))).toMatchObject({ action: "remembered", key: "k", value: "one" });
  expect(success(await remember(bd, "k", "two"))).toMatchObject({ action: "updated", key: "k", value: "two" });
  expect(success(await read(bd, ["recall", "k"]))).toMatchObject({ found: true, key: "k", value: "two" });
});

test("a key may hold a slash and spaces, and a memory may look like a flag", CONTRACT, async ({ tracker }) => {
  const bd = await tracker();
  const memory = { key: "ci/cache and more", value: "--force is never needed\n雪 🦀" };

  expect(success(await remember(bd, memory.key, memory.value))).toMatchObject(memory);
  expect(success(await read(bd, ["recall", memory.key]))).toMatchObject(memory);
});

test("memories is a map beside schema_version, empty or searched", CONTRACT, async ({ tracker }) => {
  const bd = await tracker();
  expect(success(await read(bd, ["memories"]))).toEqual({ schema_version: 1 });
  await remember(bd, "a", "about the parser");
  await remember(bd, "b", "about the lexer");

  expect(success(await read(bd, ["memories"]))).toEqual({
    a: "about the parser",
    b: "about the lexer",
    schema_version: 1,
  });
  expect(success(await read(bd, ["memories"], "lexer"))).toEqual({ b: "about the lexer", schema_version: 1 });
});

test("bd's own field hides a memory named schema_version", CONTRACT, async ({ tracker }) => {
  const bd = await tracker();
  success(await remember(bd, "schema_version", "a hidden memory"));

  expect(success(await read(bd, ["memories"]))).toEqual({ schema_version: 1 });
});

test(
  "recall of a missing key exits 1 with found: false, and keys are case-sensitive",
  CONTRACT,
  async ({ tracker }) => {
    const bd = await tracker();
    success(await remember(bd, "key", "a value"));

    const { exit, stdout } = await read(bd, ["recall", "KEY"]);

    expect([exit, JSON.parse(stdout)]).toMatchObject([1, { found: false, key: "KEY", value: "" }]);
  },
);

test("an empty memory is refused", CONTRACT, async ({ tracker }) => {
  const bd = await tracker();

  expectRefusal(bd, await remember(bd, "k", ""), /memory content cannot be empty/, "stdout JSON");
});

test("a memory holds 65,535 bytes, and the error for more echoes the text", CONTRACT, async ({ tracker }) => {
  const bd = await tracker();
  const value = "x ".repeat(32_767);

  expect(success(await remember(bd, "k", `${value}y`)).value).toHaveLength(65_535);
  expectRefusal(bd, await remember(bd, "k", `${value}yz`), /(x ){1000}yz/, "stdout JSON");
});
