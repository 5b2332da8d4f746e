// Package editor is a small code editor for a screen to embed.
package editor

import (
	"strings"

	tea "charm.land/bubbletea/v2"

	"reentry/tui/internal/screen"
)

// An Editor holds a text, a cursor and the history of changes. Lines and
// columns in its methods count from 1, as a compiler's do.
type Editor struct {
	language string
	lines    buffer

	cursor position
	anchor position // the other end of the selection; the cursor when there is none
	goal   int      // the column that moving up and down returns to

	done, undone []change
	typing       bool // the last key was a character, so the next may join its change
	cutting      bool // the last key was a cut, so the next adds to the clipboard
	clipboard    string

	width, height int
	top, left     int // the first row and column in view
}

// New returns an editor of source, highlighted as a language such as "go".
func New(language, source string) *Editor {
	return &Editor{language: language, lines: strings.Split(lineBreaks.Replace(source), "\n")}
}

// Text returns the text, with LF line breaks.
func (e *Editor) Text() string { return strings.Join(e.lines, "\n") }

// SetText replaces the text as one change that can be undone. The cursor keeps
// its line and its place after the indentation, so formatting does not move it.
func (e *Editor) SetText(source string) {
	if source = lineBreaks.Replace(source); source == e.Text() {
		return
	}
	row, afterIndent := e.cursor.row, e.lines.column(e.cursor)-e.indentWidth(e.cursor.row)
	e.typing = false
	e.replace(position{}, e.lines.end(), source)
	row = min(row, len(e.lines)-1)
	e.moveTo(e.lines.at(row, e.indentWidth(row)+afterIndent))
	e.follow()
}

func (e *Editor) indentWidth(row int) int {
	return e.lines.column(position{row, len(e.lines.indent(row))})
}

// Cursor returns the cursor's line and the cell that it is in.
func (e *Editor) Cursor() (line, column int) {
	return e.cursor.row + 1, e.lines.column(e.cursor) + 1
}

// GoTo moves the cursor to a line and a byte in it, or as near as there is one.
// Column 0 is the start of the line's code.
func (e *Editor) GoTo(line, column int) {
	row := max(0, min(line, len(e.lines))-1)
	p := position{row, len(e.lines.indent(row))}
	if column > 0 {
		p.offset = min(column-1, len(e.lines[row]))
	}
	e.typing = false
	e.moveTo(e.lines.at(row, e.lines.column(p)))
	e.Reveal(line)
	e.follow()
}

// Update takes a key press, a paste, or a mouse click or wheel turn whose
// position is relative to the editor's top left corner.
func (e *Editor) Update(msg tea.Msg) {
	switch msg := msg.(type) {
	case tea.KeyPressMsg:
		e.press(msg)
		e.follow()
	case tea.PasteMsg:
		e.typing, e.cutting = false, false
		e.insert(lineBreaks.Replace(msg.Content))
		e.follow()
	case tea.MouseClickMsg:
		e.typing, e.cutting = false, false
		e.moveTo(e.lines.at(e.top+msg.Y, e.left+msg.X-e.gutterWidth()))
		e.follow()
	case tea.MouseWheelMsg:
		e.scrollTo(e.top + wheelRows*screen.Wheel(msg))
	}
}

func (e *Editor) moveTo(p position) {
	e.cursor, e.anchor, e.goal = p, p, e.lines.column(p)
}

func (e *Editor) selection() (from, to position) {
	if e.anchor.compare(e.cursor) < 0 {
		return e.anchor, e.cursor
	}
	return e.cursor, e.anchor
}
