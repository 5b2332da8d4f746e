package editor

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"reentry/tui/internal/view/text"
)

// A position is a row and a byte offset within it, both from 0.
type position struct{ row, offset int }

// after returns where s ends if it starts at p.
func (p position) after(s string) position {
	if last := strings.LastIndexByte(s, '\n'); last >= 0 {
		return position{p.row + strings.Count(s, "\n"), len(s) - last - 1}
	}
	return position{p.row, p.offset + len(s)}
}

// A buffer is text as lines. It has at least one.
type buffer []string

var lineBreaks = strings.NewReplacer("\r\n", "\n", "\r", "\n")

func (b buffer) end() position { return b.lineEnd(len(b) - 1) }

func (b buffer) lineEnd(row int) position { return position{row, len(b[row])} }

func (b buffer) endOf(p position) position { return b.lineEnd(p.row) }

func (b buffer) between(from, to position) string {
	lines := slices.Clone(b[from.row : to.row+1])
	lines[len(lines)-1] = lines[len(lines)-1][:to.offset]
	lines[0] = lines[0][from.offset:]
	return strings.Join(lines, "\n")
}

func (b *buffer) replace(from, to position, s string) {
	joined := (*b)[from.row][:from.offset] + s + (*b)[to.row][to.offset:]
	*b = slices.Replace(*b, from.row, to.row+1, strings.Split(joined, "\n")...)
}

func (b buffer) indent(row int) string {
	return b[row][:len(b[row])-len(strings.TrimLeft(b[row], " \t"))]
}

// column returns the cell in which p is drawn.
func (b buffer) column(p position) int { return text.Width(text.Safe(b[p.row][:p.offset])) }

// at returns the character that is drawn in a cell, or the nearest one.
func (b buffer) at(row, column int) position {
	p := position{row: max(0, min(row, len(b)-1))}
	for cells := 0; p != b.lineEnd(p.row); {
		next := b.right(p)
		if cells += text.Width(text.SafeAt(b[p.row][p.offset:next.offset], cells)); cells > column {
			break
		}
		p = next
	}
	return p
}

// runeAt returns what follows p, which is a line break at the end of a line.
func (b buffer) runeAt(p position) (r rune, size int) {
	if p == b.lineEnd(p.row) {
		return '\n', 0
	}
	return utf8.DecodeRuneInString(b[p.row][p.offset:])
}

// attached reports whether p is before a mark that has no cell of its own,
// such as an accent. The cursor never rests there.
func (b buffer) attached(p position) bool {
	r, _ := b.runeAt(p)
	return p.offset > 0 && r >= utf8.RuneSelf && text.Width(text.Safe(string(r))) == 0
}

func (b buffer) right(p position) position {
	switch p {
	case b.end():
		return p
	case b.lineEnd(p.row):
		return position{row: p.row + 1}
	}
	for {
		_, size := b.runeAt(p)
		if p.offset += size; !b.attached(p) {
			return p
		}
	}
}

func (b buffer) left(p position) position {
	switch {
	case p == position{}:
		return p
	case p.offset == 0:
		return b.lineEnd(p.row - 1)
	}
	for {
		_, size := utf8.DecodeLastRuneInString(b[p.row][:p.offset])
		if p.offset -= size; !b.attached(p) {
			return p
		}
	}
}

func inWord(r rune) bool {
	return r == '_' || unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark)
}

func betweenWords(r rune) bool { return !inWord(r) }

// wordRight returns the end of the next word, or of the line.
func (b buffer) wordRight(p position) position {
	if p == b.lineEnd(p.row) {
		return b.right(p)
	}
	rest := strings.TrimLeftFunc(strings.TrimLeftFunc(b[p.row][p.offset:], betweenWords), inWord)
	return position{p.row, len(b[p.row]) - len(rest)}
}

// wordLeft returns the start of the word before, or of the line.
func (b buffer) wordLeft(p position) position {
	if p.offset == 0 {
		return b.left(p)
	}
	return position{p.row, len(strings.TrimRightFunc(strings.TrimRightFunc(b[p.row][:p.offset], betweenWords), inWord))}
}

// home returns where the line's code starts or, from there, the line's start.
func (b buffer) home(p position) position {
	if code := len(b.indent(p.row)); p.offset != code {
		return position{p.row, code}
	}
	return position{row: p.row}
}

// A change is one step of undo.
type change struct {
	at                position
	removed, inserted string
	cursorBefore      position
}

// replace is the only way that an edit changes the text.
func (e *Editor) replace(from, to position, s string) {
	c := change{at: from, removed: e.lines.between(from, to), inserted: s, cursorBefore: e.cursor}
	if c.removed != s {
		e.lines.replace(from, to, s)
		e.record(c)
	}
	e.moveTo(from.after(s))
}

// record joins typed characters into words, so that undo takes a word back.
func (e *Editor) record(c change) {
	e.undone = nil
	if n := len(e.done); e.typing && n > 0 && c.removed == "" {
		last := &e.done[n-1]
		if last.at.after(last.inserted) == c.at && !strings.HasSuffix(last.inserted, " ") {
			last.inserted += c.inserted
			return
		}
	}
	e.done = append(e.done, c)
}

// revert takes back the last change of one list, and adds the opposite change to the other.
func (e *Editor) revert(from, to *[]change) {
	if last := len(*from) - 1; last >= 0 {
		c := (*from)[last]
		*from, *to = (*from)[:last], append(*to, change{c.at, c.inserted, c.removed, e.cursor})
		e.lines.replace(c.at, c.at.after(c.inserted), c.removed)
		e.moveTo(c.cursorBefore)
	}
}

// Retract takes back the last change, so that it cannot be redone.
func (e *Editor) Retract() {
	e.revert(&e.done, new([]change))
	e.typing = false
	e.follow()
}

func (e *Editor) insert(s string) {
	from, to := e.selection()
	e.replace(from, to, s)
}

// typeText inserts what a key wrote. A bracket that closes a block takes the
// indentation of the line that opened it.
func (e *Editor) typeText(s string) {
	row := e.cursor.row
	if s == "}" && e.anchor == e.cursor && e.cursor.offset <= len(e.lines.indent(row)) {
		if opener, found := e.blockStart(row); found {
			e.replace(position{row: row}, e.cursor, e.lines.indent(opener)+s)
			return
		}
	}
	e.insert(lineBreaks.Replace(s))
}

func (e *Editor) blockStart(row int) (opener int, found bool) {
	depth := 0
	for row--; row >= 0; row-- {
		line := strings.TrimSpace(e.lines[row])
		if strings.HasSuffix(line, "{") {
			if depth == 0 {
				return row, true
			}
			depth--
		}
		if strings.HasPrefix(line, "}") {
			depth++
		}
	}
	return 0, false
}

// indentUnit is a tab in Go, as in gofmt, and otherwise follows the file.
func (e *Editor) indentUnit() string {
	if e.language != "go" {
		for row := range e.lines {
			if indent := e.lines.indent(row); len(indent) > 1 && indent[0] == ' ' {
				return indent
			} else if strings.HasPrefix(indent, "\t") {
				break
			}
		}
	}
	return "\t"
}

func (e *Editor) breakLine() {
	from, to := e.selection()
	before, after := e.lines[from.row][:from.offset], e.lines[to.row][to.offset:]
	indent := e.lines.indent(from.row)
	indent = indent[:min(len(indent), from.offset)]
	code := strings.TrimSpace(before)
	switch {
	case code == "": // leave no line of blanks behind
		e.replace(position{row: from.row}, to, "\n"+indent)
	case !strings.ContainsAny(code[len(code)-1:], "{([:"):
		e.insert("\n" + indent)
	case strings.IndexAny(after, "})]") == 0:
		e.insert("\n" + indent + e.indentUnit() + "\n" + indent)
		e.moveTo(e.lines.lineEnd(from.row + 1))
	default:
		e.insert("\n" + indent + e.indentUnit())
	}
}

// erase removes the selection or, without one, the text up to a position.
func (e *Editor) erase(to position) {
	if e.anchor == e.cursor {
		e.anchor = to
	}
	e.insert("")
}

// cut takes the selection or the cursor's line. Cuts in a row add up.
func (e *Editor) cut() {
	if !e.cutting {
		e.clipboard = ""
	}
	from, to := e.selection()
	if from == to {
		from, to = position{row: from.row}, e.lines.right(e.lines.lineEnd(from.row))
	}
	e.clipboard += e.lines.between(from, to)
	e.replace(from, to, "")
}

func (e *Editor) indentLess() {
	e.rewriteLines(func(line string) string {
		for _, unit := range []string{e.indentUnit(), "\t", text.Spaces(text.TabWidth), " "} {
			if rest, found := strings.CutPrefix(line, unit); found {
				return rest
			}
		}
		return line
	})
}

// rewriteLines changes each line that the selection touches, and keeps them selected.
func (e *Editor) rewriteLines(rewrite func(string) string) {
	from, to := e.selection()
	selected, fromEnd := from != to, len(e.lines[to.row])-to.offset
	if to.offset == 0 && to.row > from.row {
		to.row--
	}
	var lines []string
	for _, line := range e.lines[from.row : to.row+1] {
		lines = append(lines, rewrite(line))
	}
	e.replace(position{row: from.row}, e.lines.lineEnd(to.row), strings.Join(lines, "\n"))
	if selected {
		e.anchor = position{row: from.row}
	} else {
		e.moveTo(position{to.row, max(0, e.cursor.offset-fromEnd)})
	}
}
