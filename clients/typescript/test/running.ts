// The real `stillso serve`, on a scratch store. STILLSO_BIN names the binary.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after } from "node:test";

const binary = resolve(process.env.STILLSO_BIN ?? "../../target/debug/stillso");
const home = mkdtempSync(join(tmpdir(), "stillso-"));
const env = { ...process.env, STILLSO_HOME: home, STILLSO_STORE: "", STILLSO_KEYRING: "", STILLSO_CONFIG: "" };

export function key(role: string): string {
  return execFileSync(binary, ["key", "create", "--tenant", "acme", "--role", role], { env, stdio: "pipe" }).toString();
}

/** Starts the server, which stops after the file's tests, and gives its URL. */
export function serve(): Promise<string> {
  const server = spawn(binary, ["serve", "--listen", "127.0.0.1:0"], { env, stdio: ["ignore", "ignore", "pipe"] });
  after(async () => {
    if (server.kill("SIGKILL")) await once(server, "exit");
    rmSync(home, { recursive: true });
  });
  return new Promise((listening, failed) => {
    let log = "";
    server.on("error", failed).on("exit", () => failed(new Error(log)));
    server.stderr.on("data", (chunk) => {
      const address = /listening on (\S+)\n/.exec((log += chunk))?.[1];
      if (address) listening(address);
    });
  });
}
