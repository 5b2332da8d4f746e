// Where Node breaks the lines of an inspected value.

const lineWidth = 80;

const wide = /[\u1100-\u115f\u2e80-\ua4cf\uac00-\ud7a3\uf900-\ufaff\ufe30-\ufe6f\uff00-\uff60]/g;
const cells = (text) => text.length + (text.match(wide)?.length ?? 0);

// columns puts the many short items of an array several to a row.
function columns(items, { indent, numeric, elided }) {
  const count = elided ? items.length - 1 : items.length;
  const widths = items.slice(0, count).map((item) => cells(item) + 2);
  const total = widths.reduce((sum, width) => sum + width, 0);
  const widest = Math.max(...widths);
  if (widest * 3 + indent >= lineWidth || (total / widest <= 5 && widest > 8)) return items;

  // Aim for a square, given that a cell is 2.5 times as high as it is wide.
  const typical = Math.max(widest - 3 - Math.sqrt(widest - total / items.length), 1);
  const square = Math.round(Math.sqrt(2.5 * typical * count) / typical);
  const perRow = Math.min(square, Math.floor((lineWidth - indent) / widest), 12);
  if (perRow <= 1) return items;

  const columnWidths = [];
  widths.forEach((width, i) => (columnWidths[i % perRow] = Math.max(columnWidths[i % perRow] ?? 0, width)));
  const rows = [];
  for (let first = 0; first < count; first += perRow) {
    const row = items.slice(first, Math.min(first + perRow, count)).map((item, i, { length }) => {
      const padding = " ".repeat(columnWidths[i] - widths[first + i]);
      if (i === length - 1) return numeric ? padding + item : item;
      return numeric ? `${padding}${item}, ` : `${item}, ${padding}`;
    });
    rows.push(row.join(""));
  }
  return rows.concat(items.slice(count));
}

// layOut joins items between two brackets: on one line if they are shallow and
// fit, and otherwise one to a line.
host.layOut = (items, shape) => {
  const { base, open, close, indent, list, shallow } = shape;
  const rows = list && items.length > 6 ? columns(items, shape) : items;
  const head = base ? `${base} ${open}` : open;
  if (shallow && rows.length === items.length && !base.includes("\n")) {
    const length = rows.reduce((sum, row) => sum + row.length + 2, indent + open.length + base.length + 10);
    const line = rows.join(", ");
    if (length <= lineWidth && !line.includes("\n")) return `${head} ${line} ${close}`;
  }
  const margin = "\n" + " ".repeat(indent);
  return `${head}${margin}  ${rows.join(`,${margin}  `)}${margin}${close}`;
};

const escapes = { "\n": "\\n", "\t": "\\t", "\r": "\\r", "\b": "\\b", "\f": "\\f", "\\": "\\\\" };
const escape = (c) => escapes[c] ?? "\\x" + c.charCodeAt(0).toString(16).toUpperCase().padStart(2, "0");

host.quote = (text) => {
  const mark = ["'", '"', "`"].find((c) => !text.includes(c) && !(c === "`" && text.includes("${"))) ?? "'";
  return mark + text.replace(/[\x00-\x1f\x7f-\x9f\\]/g, escape).replaceAll(mark, "\\" + mark) + mark;
};

// quoteLines breaks a long string after each of its newlines.
host.quoteLines = (text, indent) => {
  if (text.length <= 16 || text.length <= lineWidth - indent - 4) return host.quote(text);
  return text
    .match(/[^\n]*\n|[^\n]+/g)
    .map(host.quote)
    .join(" +\n" + " ".repeat(indent + 2));
};
