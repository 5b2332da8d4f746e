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
