// What a person does to a page, in the words of the tests.

/** @typedef {import("playwright-core").Page} Tab */

/** Waits until nothing is loading. @param {Tab} page */
export const settled = (page) => page.locator("body:has(main):not(:has([aria-busy]))").waitFor();

/** @param {Tab} page @param {string} name */
export const press = (page, name) => page.getByRole("button", { name, exact: true }).click();

/** @param {Tab} page @param {string | RegExp} text */
export const sees = (page, text) => page.getByText(text).first().waitFor();

/** @param {Tab} page @param {string} selector */
export async function texts(page, selector) {
  await settled(page);
  return page.locator(selector).allTextContents();
}

/** Follows a link to the page with this heading. @param {Tab} page @param {string} name @param {string} [title] */
export async function open(page, name, title = name) {
  await page.getByRole("link", { name }).first().click();
  await page.getByRole("heading", { level: 1, name: title }).waitFor();
  await settled(page);
}

/** @param {Tab} page @param {string} label @param {string} text */
export async function enter(page, label, text) {
  await page.getByLabel(label, { exact: true }).fill(text);
  await page.keyboard.press("Enter");
  await settled(page);
}

/** @param {Tab} page @param {string} fact @param {string} action */
export async function choose(page, fact, action) {
  await press(page, `Actions for ${fact}`);
  await page.getByRole("menuitem", { name: new RegExp(`^${action}`) }).click();
}
