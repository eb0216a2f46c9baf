// How are dates, counts and values put into words? Dates are in the browser's locale and time zone.

const DAY = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });
const MOMENT = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

/** @param {string} time */
export const day = (time) => DAY.format(new Date(time));

/** @param {string} time */
export const moment = (time) => MOMENT.format(new Date(time));

/** The last instant of a date field's day. @param {string | undefined} date */
export function endOfDay(date) {
  const end = new Date(`${date}T23:59:59.999`);
  return Number.isNaN(end.getTime()) ? undefined : end.toISOString();
}

/** @param {number} number @param {string} noun */
export const count = (number, noun) => `${number.toLocaleString()} ${noun}${number === 1 ? "" : "s"}`;

/** @param {number} bytes */
export const size = (bytes) =>
  bytes < 1000 ? count(bytes, "byte") : `${Math.round(bytes / 1000).toLocaleString()} kB`;

/** @param {string} text */
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** @param {unknown} value @param {number} [indent] */
export const asText = (value, indent) => (typeof value === "string" ? value : JSON.stringify(value, null, indent));

/** A message's words. A part that is not text is named. @param {Message} message */
export function said({ content }) {
  if (!Array.isArray(content)) return asText(content ?? "");
  return content.map((part) => asText(part?.text ?? `[${asText(part?.type ?? part)}]`)).join("\n");
}
