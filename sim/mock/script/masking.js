// Hides the text in esbuild's output (strings, templates, regular expressions and comments), so that a pattern matches only code.

const quoted = (/** @type {string} */ quote) => String.raw`${quote}[^${quote}\\\n]*(?:\\.[^${quote}\\\n]*)*${quote}`;
const comment = String.raw`//.*|/\*[^]*?\*/`;
/** esbuild writes a division after an operand, with a space on each side. */
const division = String.raw`(?<=[\w$)\]}"'\x60] )/=? `;
const regExp = String.raw`/(?:[^/\\[\n]|\\.|\[(?:[^\]\\\n]|\\.)*\])+/`;

/**
 * Replaces each piece of text with a numbered placeholder. A string keeps its quotes.
 * @param {string} code
 * @returns {{ masked: string, unmask: (masked: string) => string }}
 */
export function maskText(code) {
  const tokens = RegExp(`${quoted('"')}|${quoted("'")}|${comment}|(?!${division})${regExp}|[\`{}]`, "g");
  const templateText = /[^`\\$]*(?:(?:\\[^]|\$(?!\{))[^`\\$]*)*(`|\$\{|$)/y;
  /** @type {string[]} */
  const texts = [];
  const hide = (/** @type {string} */ text) => `\uE000${texts.push(text) - 1}\uE001`;
  /** Each open brace: "{" in code, or "${" in a template. @type {string[]} */
  const braces = [];
  let [masked, copied] = ["", 0];
  for (let match = tokens.exec(code); match; match = tokens.exec(code)) {
    const [token] = match;
    masked += code.slice(copied, match.index);
    if (token === "{") braces.push(token);
    const closed = token === "}" ? braces.pop() : undefined;
    if (token === "`" || closed === "${") {
      templateText.lastIndex = tokens.lastIndex;
      const [text, end] = templateText.exec(code) ?? ["", ""];
      if (end === "${") braces.push(end);
      masked += token + hide(text.slice(0, text.length - end.length)) + end;
      tokens.lastIndex += text.length;
    } else if (token.startsWith('"')) {
      masked += `"${hide(token.slice(1, -1))}"`;
    } else {
      masked += token === "{" || token === "}" ? token : hide(token);
    }
    copied = tokens.lastIndex;
  }
  return { masked: masked + code.slice(copied), unmask: (changed) => changed.replace(/\uE000(\d+)\uE001/g, (_, index) => texts[index]) };
}
