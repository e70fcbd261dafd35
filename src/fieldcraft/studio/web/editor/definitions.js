// The queries, trees, actions and tasks that a bot defines, or takes from a library, as words for the editor.
// They are found by their first lines alone, so that they are offered while the text has errors.

/** @import { Word } from "../types.js" */

const DEFINITION = /^(QUERY|TREE|ACTION|TASK)\s+([A-Za-z_]\w*)\s*(\([^)#]*\))?/i;
const USE = /^USE\s*["“”'‘’](\w+)["“”'‘’]/gim;

/**
 * @param {string} text The bot's.
 * @param {Record<string, string>} libraries The text of each, by name.
 * @returns {Word[]} A bot's own definition replaces a library's of the same name.
 */
export function definitionsIn(text, libraries) {
  const used = [...text.matchAll(USE)].map(([, name]) => name.toLowerCase());
  const texts = Object.entries(libraries).flatMap(([name, library]) =>
    used.includes(name) ? [library] : [],
  );
  const words = [...texts, text].flatMap(ownDefinitions);
  return [...new Map(words.map((each) => [each.word.toLowerCase(), each])).values()];
}

/** The help of a definition is the comment on the line above it. @returns {Word[]} */
function ownDefinitions(/** @type {string} */ text) {
  return text.split("\n").flatMap((line, index, lines) => {
    const [, keyword, word, fields = ""] = DEFINITION.exec(line) ?? [];
    if (!keyword) return [];
    const parameters = [...fields.matchAll(/[(,]\s*([^\s:,)]+)/g)].map(([, name]) => name);
    const usage = parameters.length > 0 ? `${word}(${parameters.join(", ")})` : "";
    const help = /^#(.*)/.exec(lines[index - 1] ?? "")?.[1].trim() ?? "";
    return [{ word, kind: keyword.toLowerCase(), detail: "", help, usage }];
  });
}
