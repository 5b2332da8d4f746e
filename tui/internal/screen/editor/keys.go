package editor

import (
	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"reentry/tui/internal/screen"
)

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
	case name == "tab":
		e.indentMore()
	case key.Matches(k, outdentKey):
		e.indentLess()
	case key.Matches(k, wordKey):
		e.erase(e.lines.wordLeft(e.cursor))
	case key.Matches(k, cutKey):
		e.cut()
	case key.Matches(k, pasteKey):
		e.insert(e.clipboard)
	case key.Matches(k, undoKey):
		e.undo()
	case key.Matches(k, redoKey):
		e.redo()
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
