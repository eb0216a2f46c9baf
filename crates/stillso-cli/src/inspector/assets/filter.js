// How are filters written? Only here, so that whatever a person typed, or named, is a value and never syntax.

/** @param {string} text */
export const literal = (text) => `'${text.replaceAll("'", "''")}'`;

/** In a pattern, `%` and `_` are wild unless a backslash comes first. @param {string} text */
const plain = (text) => text.replace(/[\\%_]/g, "\\$&");

/** @param {string} field @param {string} text */
export const is = (field, text) => `${field} = ${literal(text)}`;

/** The same, in any letter case. @param {string} field @param {string} text */
export const isLike = (field, text) => `${field} ILIKE ${literal(plain(text))}`;

/** @param {string[]} ids */
export const amongIds = (ids) => `id IN (${ids.map(literal).join(",")})`;

/** With no conditions there is no filter. @param {(string | false | undefined)[]} conditions */
export function allOf(...conditions) {
  const given = conditions.filter(Boolean);
  return given.length ? given.map((condition) => `(${condition})`).join(" AND ") : undefined;
}

/** Each of the words meets a condition, which is given an `ILIKE`. @param {string} words @param {(has: string) => string} condition */
function withEach(words, condition) {
  return allOf(...(words.match(/\S+/g) ?? []).map((word) => condition(`ILIKE ${literal(`%${plain(word)}%`)}`)));
}

/** @param {string} words */
export const textsWith = (words) => withEach(words, (has) => `text ${has}`);

/** Facts that show each of the words somewhere. @param {string} [words] */
export const factsWith = (words = "") =>
  withEach(words, (has) => `text ${has} OR attribute ${has} OR value ${has} OR (subject != 'user' AND subject ${has})`);

/** An internal space, or a team's, is read together with others. This leaves only its own items. @param {Scope} scope */
export const within = ({ internal, team }) => (team ? is("team", team) : internal && "internal = true");
