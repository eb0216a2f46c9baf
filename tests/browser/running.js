// The real binary on a scratch store, and a real browser to look at it with.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

/** @typedef {import("node:test").TestContext} Test */

const BINARY = process.env.STILLSO_BIN ?? fileURLToPath(new URL("../../target/debug/stillso", import.meta.url));
/** It only keeps a broken build from hanging. */
const PATIENCE_MS = 120_000;

const ASSETS = new URL("../../crates/stillso-cli/src/inspector/assets/", import.meta.url);

/** Serves scripts and styles from the tree, so that a change to them needs no build. @param {import("playwright-core").Page} page */
export function assetsFromDisk(page) {
  return page.route(/\/ui\/[^#]+\.(js|css)$/, (route) => {
    const name = route.request().url().split("/ui/")[1];
    return route.fulfill({ path: fileURLToPath(new URL(name, ASSETS)) });
  });
}

export function launch() {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const executablePath = process.env.CHROMIUM ?? folders.map((folder) => join(folder, "chromium")).find(existsSync);
  assert.ok(executablePath, "Put chromium on PATH, or name a browser in CHROMIUM.");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/** A STILLSO_HOME of its own, which is removed after the test. @param {{after: (clean: () => Promise<void>) => void}} test */
export function scratch(test) {
  const home = mkdtempSync(join(tmpdir(), "stillso-"));
  const { STILLSO_STORE, STILLSO_KEYRING, STILLSO_CONFIG, ...inherited } = process.env;
  const env = { ...inherited, STILLSO_HOME: home, STILLSO_TIME_ZONE: "UTC" };
  /** @type {(() => Promise<unknown>)[]} */
  const stops = [];
  test.after(async () => {
    await Promise.all(stops.map((stop) => stop()));
    rmSync(home, { recursive: true });
  });

  /** The reply to an operation that must succeed, run as the store's owner. @param {string} op @param {object} request */
  function call(op, request = {}) {
    const input = `${JSON.stringify({ op, ...request })}\n`;
    const reply = JSON.parse(execFileSync(BINARY, ["pipe"], { env, input, encoding: "utf8", maxBuffer: 1 << 26 }));
    assert.equal(reply.error, undefined);
    return reply;
  }

  /** Starts a server, and gives the first address that it prints. @param {string[]} args */
  async function start(...args) {
    const server = spawn(BINARY, args, { env, stdio: ["ignore", "pipe", "pipe"] });
    const exited = once(server, "exit");
    const stop = () => (server.kill("SIGKILL"), exited);
    stops.push(stop);
    let printed = "";
    /** @type {string} */
    const url = await new Promise((resolve, reject) => {
      for (const stream of [server.stdout, server.stderr]) {
        stream.on("data", (data) => (printed += data).replace(/http:\S+(?=\s)/, (url) => (resolve(url), url)));
      }
      exited.then(() => reject(new Error(`the server stopped: ${printed}`)), reject);
    });
    return { url, origin: new URL(url).origin, stop };
  }

  return { call, start };
}

/**
 * Opens `url` in a browser that knows nothing yet. The test fails if a page throws, breaks its policy, opens an
 * alert or asks another origin for anything.
 * @param {Test} test
 * @param {import("playwright-core").Browser} browser
 * @param {string} url
 * @param {number} [width]
 */
export async function visit(test, browser, url, width = 1280) {
  const context = await browser.newContext({ viewport: { width, height: 800 }, locale: "en-US", timezoneId: "UTC" });
  context.setDefaultTimeout(PATIENCE_MS);
  /** @type {string[]} */
  const faults = [];
  const page = await context.newPage();
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (line) => /Content.Security.Policy/i.test(line.text()) && faults.push(line.text()));
  page.on("dialog", (alert) => (faults.push(`an alert: ${alert.message()}`), alert.dismiss()));
  page.on("request", (request) => request.url().startsWith(new URL(url).origin) || faults.push(request.url()));
  test.after(async () => {
    await context.close();
    assert.deepEqual(faults, []);
  });
  if (process.env.ASSETS_FROM_DISK) await assetsFromDisk(page);
  await page.goto(url);
  return page;
}
