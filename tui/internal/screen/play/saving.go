package play

import (
	"context"
	"errors"
	"fmt"
	"go/format"
	"path/filepath"

	tea "charm.land/bubbletea/v2"

	"reentry/sim/lab"
	"reentry/tui/internal/flow/watch"
	"reentry/tui/internal/screen"
)

// A choice is the answer to one of the playground's menus.
type choice struct{ of func(*playground) screen.Next }

// editedMsg says that the learner's own editor has ended.
type editedMsg struct{ err error }

// unsaved reports whether the editor holds anything that would be lost with it.
func (p *playground) unsaved() bool {
	text := p.editor.Text()
	if !p.doc.exists {
		return p.origin == nil || text != p.origin.Starter
	}
	return text != p.doc.text() || p.outside != nil
}

// save formats the text, writes it and runs it. Only once it is on disk does it
// go on to then.
func (p *playground) save(then func() screen.Next) screen.Next {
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
	p.notice, p.outside = finding{}, nil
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
func (p *playground) rerun() screen.Next {
	if p.unsaved() {
		return p.save(stay)
	}
	p.notice = finding{}
	cmd := p.reload()
	if cmd == nil {
		cmd = p.run(p.editor.Text())
	}
	return screen.Do(cmd, p.listen())
}

// saveKeyed is a save that the learner asked for, which with no edits must not
// take an outside change for a conflict.
func (p *playground) saveKeyed() screen.Next {
	cmd := p.reload()
	return p.save(stay).And(cmd)
}

// reload runs the file if it has changed. The editor takes in the change unless
// it has edits of its own.
func (p *playground) reload() tea.Cmd {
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
	switch p.notice, p.outside = (finding{}), nil; {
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

func (p *playground) conflictMenu() screen.Screen {
	return screen.NewMenu(p.doc.name()+" was changed outside this editor", []screen.Item{
		{Label: "Save my edits", Detail: "the other version is kept in a copy", Answer: choice{(*playground).saveMine}},
		{Label: "Load the other version", Detail: "my edits are kept in a copy", Answer: choice{(*playground).loadTheirs}},
	})
}

func (p *playground) saveMine() screen.Next {
	theirs, err := p.doc.onDisk()
	if err != nil {
		p.complain(err)
		return stay()
	}
	kept, err := p.doc.keep(theirs.bytes)
	if err != nil {
		p.complain(err)
		return stay()
	}
	p.doc = theirs
	return p.save(func() screen.Next {
		p.tell("Saved. The other version is in " + p.beside(kept) + ".")
		return stay()
	})
}

func (p *playground) loadTheirs() screen.Next {
	kept, err := p.doc.keep(p.doc.encode(p.editor.Text()))
	if err == nil {
		err = p.adopt()
	}
	if p.complain(err); err != nil {
		return stay()
	}
	p.tell("Loaded. Your edits are in " + p.beside(kept) + ".")
	return screen.Do(p.run(p.editor.Text()))
}

// adopt drops the editor's text for the file's.
func (p *playground) adopt() error {
	if _, err := p.doc.load(); err != nil {
		return err
	}
	p.outside = nil
	p.editor.SetText(p.doc.text())
	return nil
}

func (p *playground) resetMenu() screen.Screen {
	return screen.NewMenu("Start over?", []screen.Item{
		{Label: "Start over", Detail: "my version is kept in a copy", Answer: choice{(*playground).reset}},
		{Label: "Keep working"},
	})
}

func (p *playground) reset() screen.Next {
	var edits, saved string
	var err error
	if p.unsaved() {
		edits, err = p.doc.keep(p.doc.encode(p.editor.Text()))
	}
	if err == nil {
		saved, err = p.origin.Reset()
	}
	if err == nil {
		err = p.adopt()
	}
	if p.complain(err); err != nil {
		return stay()
	}
	message := "Started over."
	if saved != "" {
		message += " Your version is in " + p.beside(saved) + "."
	}
	if edits != "" {
		message += " Your unsaved edits are in " + p.beside(edits) + "."
	}
	p.tell(message)
	p.trial.interrupt, p.trial.acts = "", nil
	return screen.Do(p.run(p.editor.Text()), p.listen())
}

// beside shortens the path of a copy that is in the file's own folder.
func (p *playground) beside(kept string) string {
	if filepath.Dir(kept) != filepath.Dir(p.doc.path) {
		return kept
	}
	return filepath.Base(kept) + ", beside the file"
}

// leave goes by way of exit, once any unsaved edits are seen to.
func (p *playground) leave(exit func() screen.Next) screen.Next {
	if !p.unsaved() {
		return exit()
	}
	save := func(p *playground) screen.Next { return p.save(exit) }
	discard := func(p *playground) screen.Next {
		p.left = true
		return exit()
	}
	return screen.Push(screen.NewMenu(p.doc.name()+" has unsaved edits", []screen.Item{
		{Label: "Save and leave", Answer: choice{save}},
		{Label: "Discard them and leave", Answer: choice{discard}},
		{Label: "Stay"},
	}))
}

// editOutside hands the terminal to the learner's own editor.
func (p *playground) editOutside() screen.Next {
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
	if p.unsaved() {
		return p.save(open)
	}
	return open()
}

// listen waits for the next save from any editor.
func (p *playground) listen() tea.Cmd {
	if p.env.NoWatch || p.watched.Running() {
		return nil
	}
	if p.watcher == nil {
		if p.watcher, p.deaf = watch.File(p.doc.path); p.deaf != nil {
			return nil
		}
	}
	watcher := p.watcher
	return p.watched.Start(p.env.Work, func(ctx context.Context) (struct{}, error) { return struct{}{}, watcher.Wait(ctx) })
}

func (p *playground) stopListening() {
	p.watched.Cancel()
	p.release(p.watcher)
	p.watcher = nil
}

// watchImports waits for a save of any file that a version of this one leads to.
func (p *playground) watchImports(source string) tea.Cmd {
	if p.forgetImports(); p.env.NoWatch || lab.Language(p.doc.path) != "js" {
		return nil
	}
	program := lab.Program{File: p.doc.name(), Source: source, Path: p.doc.path}
	watcher, err := watch.Files(filepath.Dir(p.doc.path), func() []string { return lab.Imports(program) })
	if err != nil {
		p.deaf = err
		return nil
	}
	p.imports = watcher
	return p.imported.Start(p.env.Work, func(ctx context.Context) (struct{}, error) { return struct{}{}, watcher.Wait(ctx) })
}

func (p *playground) forgetImports() {
	p.imported.Cancel()
	p.release(p.imports)
	p.imports = nil
}

func (p *playground) release(watcher *watch.Watcher) {
	if watcher != nil {
		p.env.Work.Go(func() { _ = watcher.Close() }) // nothing is left to do about it
	}
}
