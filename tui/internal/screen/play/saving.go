package play

import (
	"errors"
	"fmt"
	"go/format"
	"path/filepath"

	tea "charm.land/bubbletea/v2"

	"reentry/sim/lab"
	"reentry/tui/internal/flow/playground"
	"reentry/tui/internal/flow/watch"
	"reentry/tui/internal/screen"
)

// A choice is the answer to one of the playground's menus.
type choice func() screen.Next

// editedMsg says that the learner's own editor has ended.
type editedMsg struct{ err error }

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
		p.complain(fmt.Errorf("not saved: %w", err))
		return screen.Do(cmd)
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
		{Label: "Save my edits", Detail: "the other version is kept in a copy", Answer: choice(p.saveMine)},
		{Label: "Load the other version", Detail: "my edits are kept in a copy", Answer: choice(p.loadTheirs)},
	})
}

func (p *model) saveMine() screen.Next {
	theirs, err := p.doc.onDisk()
	var kept string
	if err == nil {
		kept, err = p.doc.keep(theirs.bytes)
	}
	if err != nil {
		p.complain(err)
		return stay()
	}
	p.doc = theirs
	return p.save(func() screen.Next {
		p.inform(fmt.Sprintf("Saved. The other version is in %s.", p.beside(kept)))
		return stay()
	})
}

func (p *model) loadTheirs() screen.Next {
	kept, err := p.doc.keep(p.doc.encode(p.editor.Text()))
	if err == nil {
		err = p.adopt()
	}
	if p.complain(err); err != nil {
		return stay()
	}
	p.inform(fmt.Sprintf("Loaded. Your edits are in %s.", p.beside(kept)))
	return screen.Do(p.run(p.editor.Text()))
}

// adopt replaces the editor's text with the file's.
func (p *model) adopt() error {
	if _, err := p.doc.load(); err != nil {
		return err
	}
	p.outside = nil
	p.editor.SetText(p.doc.text())
	return nil
}

func (p *model) resetMenu() screen.Screen {
	return screen.NewMenu("Start over?", []screen.Item{
		{Label: "Start over", Detail: "my version is kept in a copy", Answer: choice(p.reset)},
		{Label: "Keep working"},
	})
}

func (p *model) reset() screen.Next {
	var edits, saved string
	var err error
	if p.unsaved() {
		edits, err = p.doc.keep(p.doc.encode(p.editor.Text()))
	}
	if err == nil {
		saved, err = p.session.Reset()
	}
	if err == nil {
		err = p.adopt()
	}
	if p.complain(err); err != nil {
		return stay()
	}
	message := "Started over."
	if saved != "" {
		message += fmt.Sprintf(" Your version is in %s.", p.beside(saved))
	}
	if edits != "" {
		message += fmt.Sprintf(" Your unsaved edits are in %s.", p.beside(edits))
	}
	p.inform(message)
	return screen.Do(p.run(p.editor.Text()), p.listen())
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
		{Label: "Save and leave", Answer: choice(save)},
		{Label: "Discard them and leave", Answer: choice(discard)},
		{Label: "Stay"},
	}))
}

// editOutside hands the terminal to the learner's own editor.
func (p *model) editOutside() screen.Next {
	cmd, err := EditorCommand(p.doc.path)
	if err != nil {
		p.complain(fmt.Errorf("%w. You can open %s in any editor, and save it", err, p.doc.path))
		return stay()
	}
	open := func() screen.Next {
		return screen.Do(tea.ExecProcess(cmd, func(err error) tea.Msg {
			if err != nil {
				err = fmt.Errorf("%s: %w", cmd.Args[0], err)
			}
			return editedMsg{err}
		}))
	}
	return p.whenSaved(open)
}

// whenSaved saves any edits, and then calls then.
func (p *model) whenSaved(then func() screen.Next) screen.Next {
	if p.unsaved() {
		return p.save(then)
	}
	return then()
}

// watching is a watcher, and the task that waits for its next save.
type watching struct {
	screen.Task[struct{}]
	watcher *watch.Watcher
}

func (w *watching) stop(work *screen.Work) {
	w.Cancel()
	if watcher := w.watcher; watcher != nil {
		work.Go(func() { _ = watcher.Close() }) // nothing can be done about a failure
	}
	w.watcher = nil
}

// listen waits for the next save from any editor.
func (p *model) listen() tea.Cmd {
	if p.env.NoWatch || p.saves.Running() {
		return nil
	}
	if p.saves.watcher == nil {
		if p.saves.watcher, p.watchErr = watch.File(p.doc.path); p.watchErr != nil {
			return nil
		}
	}
	return p.start(&p.saves.Task, p.saves.watcher.Wait)
}

// watchImports waits for a save of any file that source imports, directly or not.
func (p *model) watchImports(source string) tea.Cmd {
	if p.imports.stop(p.env.Work); p.env.NoWatch || lab.Language(p.doc.path) != "js" {
		return nil
	}
	program := lab.Program{File: p.doc.name(), Source: source, Path: p.doc.path}
	watcher, err := watch.Files(filepath.Dir(p.doc.path), func() []string { return lab.Imports(program) })
	if err != nil {
		p.watchErr = err
		return nil
	}
	p.imports.watcher = watcher
	return p.start(&p.imports.Task, watcher.Wait)
}
