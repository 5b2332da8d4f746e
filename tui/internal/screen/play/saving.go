package play

import (
	"errors"
	"fmt"
	"go/format"
	"io/fs"
	"os"
	"path/filepath"

	tea "charm.land/bubbletea/v2"

	"reentry/lessons/disk"
	"reentry/sim/lab"
	"reentry/tracer/textfile"
	"reentry/tui/internal/flow/playground"
	"reentry/tui/internal/screen"
)

// unsaved reports whether the editor holds anything that would be lost with it.
func (p *model) unsaved() bool {
	text := p.editor.Text()
	if !p.doc.exists {
		return p.session.File == nil || text != p.session.File.Starter
	}
	return text != p.doc.text() || p.outside != nil
}

// save formats the text, writes it and runs it. It calls then only if the
// write succeeded.
func (p *model) save(then func() screen.Next) screen.Next {
	if lab.Language(p.doc.path) == "go" {
		// What does not parse is saved as it is, and the compiler says why.
		if formatted, err := format.Source([]byte(p.editor.Text())); err == nil {
			p.editor.SetText(string(formatted))
		}
	}
	err := p.doc.save(p.editor.Text())
	if errors.Is(err, errChanged) {
		return screen.Push(p.conflictMenu()).And(p.reload())
	}
	p.notice, p.outside = playground.Finding{}, nil
	cmd := tea.Batch(p.run(p.editor.Text()), p.listen())
	if err != nil {
		return p.complain(fmt.Errorf("not saved: %w", err)).And(cmd)
	}
	return then().And(cmd)
}

func stay() screen.Next { return screen.Next{} }

// rerun runs the file by hand, as it is in the editor if that has edits, and
// else as it is on disk.
func (p *model) rerun() screen.Next {
	if p.unsaved() {
		return p.save(stay)
	}
	p.notice = playground.Finding{}
	cmd := p.reload()
	if cmd == nil {
		cmd = p.run(p.editor.Text())
	}
	return screen.Do(cmd, p.listen())
}

// reloadAndSave handles ctrl+s. It reloads first, so that an outside change is
// not a conflict when the editor has no edits.
func (p *model) reloadAndSave() screen.Next {
	cmd := p.reload()
	return p.save(stay).And(cmd)
}

// reload runs the file if it has changed. The editor loads the change unless
// it has edits of its own.
func (p *model) reload() tea.Cmd {
	now, err := p.doc.onDisk()
	switch {
	case err != nil:
		p.complain(err)
		return nil
	case !now.exists:
		if p.doc.exists {
			p.complain(fmt.Errorf("%s is gone from its folder: ctrl+s writes it again", p.doc.name()))
		}
		p.doc.exists, p.outside = false, nil
		return nil
	case p.outside == nil && *now == *p.doc, p.outside != nil && *now == *p.outside:
		return nil
	}
	text := p.editor.Text()
	untouched := text == p.doc.text() || !p.unsaved()
	switch p.notice, p.outside = (playground.Finding{}), nil; {
	case untouched || text == now.text():
		p.doc = now
		p.editor.SetText(now.text())
	case now.text() == p.doc.text():
		p.doc = now
	default:
		p.outside = now
	}
	return p.run(now.text())
}

func (p *model) conflictMenu() screen.Screen {
	return screen.NewMenu(p.doc.name()+" was changed outside this editor", []screen.Item{
		{Label: "Save my edits", Detail: "the other version is kept in a copy", Answer: p.saveMine},
		{Label: "Load the other version", Detail: "my edits are kept in a copy", Answer: func() screen.Next { return p.replace("Loaded.", nil) }},
	})
}

func (p *model) saveMine() screen.Next {
	theirs, err := p.doc.onDisk()
	var kept string
	if err == nil {
		kept, err = p.doc.keep(theirs.bytes)
	}
	if err != nil {
		return p.complain(err)
	}
	p.doc = theirs
	return p.save(func() screen.Next {
		p.inform(fmt.Sprintf("Saved. The other version is in %s.", p.beside(kept)))
		return stay()
	})
}

// replace puts the file in the editor, after keeping any unsaved edits in a copy. Before it
// reads the file it calls rewrite, which returns the copy that it made of the file, if any.
func (p *model) replace(done string, rewrite func() (string, error)) screen.Next {
	var edits, saved string
	var err error
	if p.unsaved() {
		edits, err = p.doc.keep(p.doc.encode(p.editor.Text()))
	}
	if err == nil && rewrite != nil {
		saved, err = rewrite()
	}
	if err == nil {
		err = p.doc.load()
	}
	if err != nil {
		return p.complain(err)
	}
	if saved != "" {
		done += fmt.Sprintf(" Your version is in %s.", p.beside(saved))
	}
	if edits != "" {
		done += fmt.Sprintf(" Your edits are in %s.", p.beside(edits))
	}
	p.inform(done)
	p.outside = nil
	p.editor.SetText(p.doc.text())
	return screen.Do(p.run(p.editor.Text()), p.listen())
}

func (p *model) resetMenu() screen.Screen {
	return screen.NewMenu("Start over?", []screen.Item{
		{Label: "Start over", Detail: "my version is kept in a copy", Answer: func() screen.Next { return p.replace("Started over.", p.session.Reset) }},
		{Label: "Keep working"},
	})
}

// beside shortens the path of a copy that is in the file's own folder.
func (p *model) beside(kept string) string {
	if filepath.Dir(kept) != filepath.Dir(p.doc.path) {
		return kept
	}
	return filepath.Base(kept) + ", beside the file"
}

// leave calls exit, after asking what to do with any unsaved edits.
func (p *model) leave(exit func() screen.Next) screen.Next {
	if !p.unsaved() {
		return exit()
	}
	save := func() screen.Next { return p.save(exit) }
	discard := func() screen.Next {
		p.left = true
		return exit()
	}
	return screen.Push(screen.NewMenu(p.doc.name()+" has unsaved edits", []screen.Item{
		{Label: "Save and leave", Answer: save},
		{Label: "Discard them and leave", Answer: discard},
		{Label: "Stay"},
	}))
}

// whenSaved saves any edits, and then calls then.
func (p *model) whenSaved(then func() screen.Next) screen.Next {
	if p.unsaved() {
		return p.save(then)
	}
	return then()
}

// errChanged stops a save from overwriting changes that were never loaded.
var errChanged = errors.New("the file was changed outside this editor")

// A document is the learner's file, as it was last read or written. Its text has
// LF line breaks and no byte-order mark, and goes back to disk as the file had it.
type document struct {
	path   string // absolute
	bytes  string
	exists bool
}

func (d *document) name() string { return filepath.Base(d.path) }

func (d *document) text() string { return textfile.Clean(d.bytes) }

func (d *document) encode(text string) string { return textfile.Encode(text, d.bytes) }

// onDisk returns the file as it is now.
func (d *document) onDisk() (*document, error) {
	info, err := os.Stat(d.path)
	if _, noLink := os.Lstat(d.path); errors.Is(noLink, fs.ErrNotExist) {
		return &document{path: d.path}, nil
	} else if err != nil {
		return nil, err
	}
	// The lab rejects a file that is too large or is not text. It also rejects an
	// empty file, which must still be editable.
	if info.Size() > 0 || !info.Mode().IsRegular() {
		if _, err := lab.ReadProgram(d.path); err != nil {
			return nil, err
		}
	}
	data, err := os.ReadFile(d.path)
	return &document{path: d.path, bytes: string(data), exists: true}, err
}

// load reads the file again.
func (d *document) load() error {
	now, err := d.onDisk()
	if err == nil {
		*d = *now
	}
	return err
}

// check says why a file with this text could not be opened again.
func (d *document) check(text string) error {
	if text == "" {
		return nil
	}
	return lab.CheckText([]byte(d.encode(text)))
}

// save writes text, unless the file holds something that was never loaded.
func (d *document) save(text string) error {
	if err := d.check(text); err != nil {
		return err
	}
	unlock, err := disk.LockFile(d.path)
	if err != nil {
		return d.writeError(err)
	}
	defer unlock()
	switch now, err := d.onDisk(); {
	case err != nil:
		return err
	case now.exists && now.text() == text:
		*d = *now
		return nil
	case now.exists && *now != *d:
		return errChanged
	}
	// The write is a rename, which would bypass the file's own permissions.
	if info, err := os.Stat(d.path); err == nil && info.Mode()&0o200 == 0 {
		return fmt.Errorf("%s is read-only", d.path)
	}
	bytes := d.encode(text)
	if err := disk.Replace(d.path, []byte(bytes)); err != nil {
		return d.writeError(err)
	}
	d.bytes, d.exists = bytes, true
	return nil
}

// writeError leaves out the name of a temporary file, which means nothing to the learner.
func (d *document) writeError(err error) error {
	return fmt.Errorf("writing %s: %w", d.path, textfile.Cause(err))
}

// keep writes a version of the file to a new one, beside it if it can, and
// returns where.
func (d *document) keep(bytes string) (string, error) {
	kept, err := disk.Keep(d.path, "bak", []byte(bytes))
	if err == nil {
		return kept, nil
	}
	dir, noDir := os.MkdirTemp("", "reentry-kept-")
	if noDir != nil {
		return "", errors.Join(err, noDir)
	}
	return disk.Keep(filepath.Join(dir, d.name()), "bak", []byte(bytes))
}
