import { createHash } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { gzipSync } from "node:zlib";
import { execa } from "execa";
import { Header } from "tar";
import { onTestFinished, vi } from "vitest";
import { hostPlatform } from "../../harness/provision/binaries/platform.js";

export const sri = (bytes, algorithm = "sha512") =>
  `${algorithm}-${createHash(algorithm).update(bytes).digest("base64")}`;
export const hex = (bytes) => createHash("sha256").update(bytes).digest("hex");
export const lockOf = (pins) => ({ format: 1, opencode: {}, bd: {}, ...pins });
export const failureOf = (promise) =>
  promise.then(
    (value) => Promise.reject(new Error(`expected a failure, got ${JSON.stringify(value)}`)),
    (error) => error,
  );

export function recordProgress() {
  const lines = [];
  const step = (title) => {
    lines.push(title);
    return { update() {}, done() {} };
  };
  return { lines, step, note: (message) => lines.push(message) };
}

export function folderWith(files = {}) {
  const folder = mkdtempSync(join(tmpdir(), "assay tést "));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(
      join(folder, path),
      typeof content === "string" || Buffer.isBuffer(content) ? content : JSON.stringify(content),
      { mode: 0o755 },
    );
  }
  return folder;
}

export const filesIn = (folder) =>
  existsSync(folder)
    ? readdirSync(folder, { recursive: true, withFileTypes: true })
        .filter((entry) => entry.isFile())
        .map((entry) => entry.name)
    : [];

/** A gzipped tar of `path: content`, or of `path: header fields` for what no honest packer would write. */
export function tgz(entries) {
  const blocks = Object.entries(entries).flatMap(([path, content]) => {
    const body = Buffer.from(typeof content === "string" ? content : "");
    const fields = typeof content === "string" ? {} : content;
    const header = new Header({ path, type: "File", mode: 0o755, size: body.length, mtime: new Date(0), ...fields });
    header.encode();
    return [header.block, body, Buffer.alloc((512 - (body.length % 512)) % 512)];
  });
  return gzipSync(Buffer.concat([...blocks, Buffer.alloc(1024)]));
}

/** A loopback server of `routes`: bytes, JSON, or a handler. */
export async function serve(routes = {}) {
  const requests = [];
  const server = createServer((request, response) => {
    const path = decodeURIComponent(new URL(request.url, "http://127.0.0.1").pathname);
    requests.push({ path, url: request.url, headers: request.headers });
    const route = routes[path];
    if (typeof route === "function") return route(response);
    response.statusCode = route === undefined ? 404 : 200;
    response.end(typeof route === "string" || Buffer.isBuffer(route) ? route : JSON.stringify(route ?? {}));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const close = () => server.close().closeAllConnections();
  onTestFinished(close);
  return { server, url: `http://127.0.0.1:${server.address().port}`, routes, requests, close };
}

/** An empty cache, and a registry of the test's own that npm's settings point to. */
export async function setUp() {
  const root = folderWith();
  const registry = await serve();
  const settings = {
    ASSAY_CACHE: join(root, "cache"),
    npm_config_registry: registry.url,
    npm_config_cache: join(root, "npm"),
    npm_config_userconfig: join(root, "npmrc"),
    ...Object.fromEntries(["http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"].map((name) => [name, undefined])),
  };
  for (const [name, value] of Object.entries(settings)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());

  function publish(name, version, archive, { dist = {}, ...manifest } = {}) {
    const path = `/${name}/-/${version}.tgz`;
    const release = { tarball: registry.url + path, integrity: sri(archive), ...dist };
    registry.routes[path] = archive;
    registry.routes[`/${name}`] ??= { name, versions: {}, time: {} };
    registry.routes[`/${name}`].versions[version] = { name, version, ...manifest, dist: release };
    registry.routes[`/${name}`]["dist-tags"] = { latest: version };
    return { path, archive, dist: release, integrity: sri(archive) };
  }

  /** A stand-in that only says its version: these tests are about fetching it, not about running it. */
  function publishHost(version, { platform = hostPlatform(), archive = undefined, dist = {} } = {}) {
    const script = `#!/bin/sh\necho ${version.startsWith("1") ? "" : "opencode v"}${version} # ${platform}\n`;
    const name = `${version.startsWith("1") ? "opencode" : "@opencode/cli"}-${platform}`;
    const published = publish(name, version, archive ?? tgz({ "package/bin/opencode": script }), { dist });
    const pin = { integrity: published.integrity };
    return { ...published, name, script, pin, lock: lockOf({ opencode: { [version]: { [platform]: pin } } }) };
  }

  return { root, cache: settings.ASSAY_CACHE, registry, publish, publishHost, progress: recordProgress() };
}

/** Calls the built `provideHost` or `provideBd` in a process of its own, which a test may kill. */
export function provideApart(call, spec, lock, prefix = []) {
  const module = new URL("../../dist/harness/provision/index.js", import.meta.url);
  const code = `const provision = await import(${JSON.stringify(module)});
    const progress = { step: (title) => (console.error(title), { update() {}, done() {} }), note() {} };
    const result = await provision.${call}(${JSON.stringify(spec)}, ${JSON.stringify(lock)}, progress).catch((error) => ({ ...error, message: error.message }));
    console.log(JSON.stringify(result));`;
  const [command, ...args] = [...prefix, process.execPath, "--input-type=module", "-e", code];
  return execa(command, args, { reject: false });
}
