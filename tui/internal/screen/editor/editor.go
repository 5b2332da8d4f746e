// Package editor is a small code editor for a screen to embed.
package editor

import (
	"cmp"
	"strings"

	"charm.land/bubbles/v2/key"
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
// Column 0 is the start of the line's code. Line 0 leaves the cursor where it is.
func (e *Editor) GoTo(line, column int) {
	if line <= 0 {
		return
	}
	row := min(line, len(e.lines)) - 1
	p := position{row, len(e.lines.indent(row))}
	if column > 0 {
		p.offset = min(column-1, len(e.lines[row]))
	}
	e.moveTo(e.lines.at(row, e.lines.column(p)))
	margin := min(2, (e.height-1)/2)
	e.scrollTo(min(max(e.top, line+margin-e.height), line-1-margin))
	e.typing, e.left = false, 0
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
		const wheelRows = 3
		e.scrollTo(e.top + wheelRows*screen.Wheel(msg))
	}
}

func (e *Editor) moveTo(p position) {
	e.cursor, e.anchor, e.goal = p, p, e.lines.column(p)
}

func (e *Editor) selection() (from, to position) {
	if cmp.Or(e.anchor.row-e.cursor.row, e.anchor.offset-e.cursor.offset) < 0 {
		return e.anchor, e.cursor
	}
	return e.cursor, e.anchor
}

var (
	undoKey    = screen.Bind("ctrl+z", "undo", "ctrl+z")
	redoKey    = screen.Bind("ctrl+y", "redo", "ctrl+y", "ctrl+shift+z")
	cutKey     = screen.Bind("ctrl+k", "cut the line or selection", "ctrl+k", "ctrl+x")
	pasteKey   = screen.Bind("ctrl+v", "paste what was cut", "ctrl+v", "ctrl+u")
	outdentKey = screen.Bind("shift+tab", "indent less", "shift+tab")
	wordKey    = screen.Bind("ctrl+w", "delete a word", "ctrl+w", "alt+backspace", "ctrl+backspace")
)

// Keys lists the keys that are worth a line of help.
func Keys() []key.Binding {
	return []key.Binding{undoKey, redoKey, cutKey, pasteKey, outdentKey, wordKey}
}

func (e *Editor) press(k tea.KeyPressMsg) {
	typed := k.Text != "" && !k.Mod.Contains(tea.ModCtrl) && !k.Mod.Contains(tea.ModAlt)
	e.typing = e.typing && typed
	if typed {
		e.typeText(k.Text)
	} else if !e.move(k) {
		e.command(k)
	}
	e.typing, e.cutting = typed, key.Matches(k, cutKey)
}

func (e *Editor) command(k tea.KeyPressMsg) {
	switch name := k.String(); {
	case name == "enter" || name == "shift+enter" || name == "ctrl+j":
		e.breakLine()
	case name == "backspace" || name == "shift+backspace" || name == "ctrl+h":
		e.erase(e.lines.left(e.cursor))
	case name == "delete" || name == "ctrl+d":
		e.erase(e.lines.right(e.cursor))
	case name == "tab" && e.anchor == e.cursor:
		e.insert(e.indentUnit())
	case name == "tab":
		unit := e.indentUnit()
		e.rewriteLines(func(line string) string { return unit + line })
	case key.Matches(k, outdentKey):
		e.indentLess()
	case key.Matches(k, wordKey):
		e.erase(e.lines.wordLeft(e.cursor))
	case key.Matches(k, cutKey):
		e.cut()
	case key.Matches(k, pasteKey):
		e.insert(e.clipboard)
	case key.Matches(k, undoKey):
		e.revert(&e.done, &e.undone)
	case key.Matches(k, redoKey):
		e.revert(&e.undone, &e.done)
	}
}

// move reports whether k moves the cursor. With shift, it selects on the way.
func (e *Editor) move(k tea.KeyPressMsg) bool {
	anchor, selecting := e.anchor, k.Mod.Contains(tea.ModShift)
	k.Mod &^= tea.ModShift
	page := max(e.height-1, 1)
	switch k.Keystroke() {
	case "left":
		e.moveTo(e.lines.left(e.cursor))
	case "right":
		e.moveTo(e.lines.right(e.cursor))
	case "ctrl+left", "alt+left", "alt+b":
		e.moveTo(e.lines.wordLeft(e.cursor))
	case "ctrl+right", "alt+right", "alt+f":
		e.moveTo(e.lines.wordRight(e.cursor))
	case "home", "ctrl+a":
		e.moveTo(e.lines.home(e.cursor))
	case "end", "ctrl+e":
		e.moveTo(e.lines.lineEnd(e.cursor.row))
	case "ctrl+home":
		e.moveTo(position{})
	case "ctrl+end":
		e.moveTo(e.lines.end())
	case "up":
		e.moveRows(-1)
	case "down":
		e.moveRows(1)
	case "pgup":
		e.scrollTo(e.top - page)
		e.moveRows(-page)
	case "pgdown":
		e.scrollTo(e.top + page)
		e.moveRows(page)
	default:
		return false
	}
	if selecting {
		e.anchor = anchor
	}
	return true
}

func (e *Editor) moveRows(n int) {
	e.cursor = e.lines.at(e.cursor.row+n, e.goal)
	e.anchor = e.cursor
}
