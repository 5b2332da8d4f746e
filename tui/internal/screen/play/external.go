package play

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"unicode"

	tea "charm.land/bubbletea/v2"

	"reentry/sim/lab"
	"reentry/tui/internal/flow/watch"
	"reentry/tui/internal/screen"
)

// EditorCommand returns the command that opens absolute paths in the learner's own
// editor. It uses no shell, so each path is one argument, whatever it contains.
func EditorCommand(paths ...string) (*exec.Cmd, error) {
	setting := cmp.Or(strings.TrimSpace(os.Getenv("VISUAL")), strings.TrimSpace(os.Getenv("EDITOR")))
	if setting == "" {
		return nil, errors.New("neither $VISUAL nor $EDITOR is set")
	}
	call, err := words(setting)
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(call[0], append(call[1:], paths...)...)
	return cmd, cmd.Err
}

// words splits a command at the spaces that are not quoted or escaped. Other
// backslashes stay, since Windows paths are made of them.
func words(command string) ([]string, error) {
	var (
		all   []string
		word  []rune
		begun bool // an empty pair of quotes is a word too
		quote rune
	)
	for _, r := range command + " " {
		switch {
		case quote != 0 && r == quote:
			quote = 0
		case quote != 0:
			word = append(word, r)
		case r == '"' || r == '\'':
			quote, begun = r, true
		case !unicode.IsSpace(r):
			word, begun = append(word, r), true
		case len(word) > 0 && word[len(word)-1] == '\\':
			word[len(word)-1] = r
		case begun:
			all, word, begun = append(all, string(word)), nil, false
		}
	}
	if begun {
		return nil, fmt.Errorf("the editor's command has an open quote or ends in a backslash: %s", command)
	}
	return all, nil
}

// editOutside hands the terminal to the learner's own editor.
func (p *model) editOutside() screen.Next {
	cmd, err := EditorCommand(p.doc.path)
	if err != nil {
		return p.complain(fmt.Errorf("%w. You can open %s in any editor, and save it", err, p.doc.path))
	}
	open := tea.ExecProcess(cmd, func(err error) tea.Msg { return editedMsg{cmd.Args[0], err} })
	return p.whenSaved(func() screen.Next { return screen.Do(open) })
}

// editedMsg says that the learner's own editor has ended.
type editedMsg struct {
	program string
	err     error
}

// listen waits for the next save from any editor. Call it before reading the file, so that no save is missed.
func (p *model) listen() tea.Cmd {
	if p.saves.Running() {
		return nil
	}
	path := p.doc.path
	p.watchErr = nil
	return p.watch(&p.saves, func() []string { return []string{path} })
}

// watchImports waits for a save of any file that source imports, directly or not.
func (p *model) watchImports(source string) tea.Cmd {
	if lab.Language(p.doc.path) != "js" {
		return nil
	}
	program := lab.Program{File: p.doc.name(), Source: source, Path: p.doc.path}
	return p.watch(&p.imports, func() []string { return lab.Imports(program) })
}

func (p *model) watch(task *screen.Task[struct{}], files func() []string) tea.Cmd {
	if task.Cancel(); p.env.NoWatch {
		return nil
	}
	watcher, err := watch.Files(filepath.Dir(p.doc.path), files)
	if err != nil {
		p.watchErr = err
		return nil
	}
	return p.start(task, func(ctx context.Context) error {
		context.AfterFunc(ctx, func() { _ = watcher.Close() }) // closing is slow, and nothing can be done about a failure
		return watcher.Wait(ctx)
	})
}
