// Pictures of every page of a running inspector, with the pages' files read from disk, so that a change to them
// needs no build:  node screenshots.js LINK FOLDER  (LINK from `stillso demo --ui`)

import { assetsFromDisk, launch } from "./running.js";

const [link, folder] = process.argv.slice(2);

const PAGES = {
  spaces: "spaces?",
  overview: "overview?",
  facts: "facts?",
  timeline: "timeline?",
  review: "review?",
  graph: "graph?",
  path: "graph?q=Where does the maintainer of the ledger service live?",
  sessions: "sessions?",
  session: "session?id=offsite-planning",
  search: "sessions?q=hotel",
  notes: "notes?",
  documents: "documents?",
  document: "document?name=travel-policy.md",
  prompt: "prompt?q=Where do I live?&budget=500&session=offsite-planning",
  audit: "audit?",
};

const LOOKS = /** @type {const} */ ([
  ["light", 1280],
  ["dark", 1280],
  ["light", 380],
  ["dark", 380],
]);

const browser = await launch();
const page = await browser.newPage();
await assetsFromDisk(page);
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
