package editor

import "strings"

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

func (e *Editor) undo() {
	if c, found := transfer(&e.done, &e.undone); found {
		e.lines.replace(c.at, c.at.after(c.inserted), c.removed)
		e.moveTo(c.cursorBefore)
	}
}

// Retract takes back the last change, so that it cannot be redone.
func (e *Editor) Retract() {
	e.undo()
	e.undone, e.typing = nil, false
	e.follow()
}

func (e *Editor) redo() {
	if c, found := transfer(&e.undone, &e.done); found {
		e.lines.replace(c.at, c.at.after(c.removed), c.inserted)
		e.moveTo(c.at.after(c.inserted))
	}
}

func transfer(from, to *[]change) (c change, found bool) {
	last := len(*from) - 1
	if last < 0 {
		return change{}, false
	}
	c = (*from)[last]
	*from, *to = (*from)[:last], append(*to, c)
	return c, true
}
