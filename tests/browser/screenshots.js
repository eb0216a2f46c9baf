// Pictures of every page of a running inspector, with the pages' files read from disk, so that a change to them
// needs no build:  node screenshots.js LINK FOLDER  (LINK from `stillso demo --ui`)

import { fileURLToPath } from "node:url";
import { launch } from "./running.js";

const ASSETS = new URL("../../crates/stillso-cli/src/inspector/assets/", import.meta.url);
const [link, folder] = process.argv.slice(2);

const PAGES = {
  spaces: "spaces?",
  facts: "facts?",
  timeline: "timeline?",
  review: "review?",
  graph: "graph?",
  path: "graph?q=Where does the maintainer of the ledger service live?",
  sessions: "sessions?",
  session: "session?id=offsite-planning",
  notes: "notes?",
  documents: "documents?",
  prompt: "prompt?q=Where do I live?&budget=500&session=offsite-planning",
  audit: "audit?",
};

const LOOKS = /** @type {const} */ ([
  ["light", 1280],
  ["dark", 1280],
  ["light", 380],
]);

const browser = await launch();
const page = await browser.newPage();
await page.route(/\/ui\/.+\.(js|css)$/, (route) => {
  const name = route.request().url().split("/ui/")[1];
  return route.fulfill({ path: fileURLToPath(new URL(name, ASSETS)) });
});
await page.goto(link);
await page.locator(".sidebar").waitFor();
for (const [name, address] of Object.entries(PAGES)) {
  await page.goto(new URL(`#/${address}&user=noor`, link).href);
  await page.reload();
  await page.locator("main:not(:has([aria-busy]))").waitFor();
  for (const [colorScheme, width] of LOOKS) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 800 });
    await page.screenshot({ path: `${folder}/${name}-${colorScheme}-${width}.png` });
  }
}
await browser.close();
