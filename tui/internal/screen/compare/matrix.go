package compare

import (
	"context"
	"slices"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"reentry/tui/internal/screen"
	"reentry/tui/internal/screen/stepper"
)

// A Matrix is the screen that shows a row for each way to run a workflow.
type Matrix struct {
	work    *screen.Work
	subject Subject
	entries []entry // one for each of the subject's runs
	cursor  int
}

type entry struct {
	task screen.Task[*summary]
	screen.Result[*summary]
}

var (
	openKey  = screen.Bind("enter", "open the run", "enter", "space")
	againKey = screen.Bind("r", "run them again", "r")
)

// NewMatrix returns the screen, with its cursor on the subject's current run.
func NewMatrix(work *screen.Work, s Subject) *Matrix {
	return &Matrix{work: work, subject: s, entries: make([]entry, len(s.Runs)), cursor: s.Current}
}

// Init implements [screen.Screen].
func (m *Matrix) Init() tea.Cmd {
	m.Close()
	clear(m.entries)
	var cmds []tea.Cmd
	for i, run := range m.subject.Runs {
		cmds = append(cmds, m.entries[i].task.Start(m.work, func(ctx context.Context) (*summary, error) {
			t, err := run.timeline(ctx)
			if err != nil {
				return nil, err
			}
			return summarize(t), nil
		}))
	}
	return tea.Batch(cmds...)
}

// Close implements [screen.Closer].
func (m *Matrix) Close() {
	for i := range m.entries {
		m.entries[i].task.Cancel()
	}
}

// Keys implements [screen.Screen].
func (*Matrix) Keys() []screen.KeyGroup {
	return []screen.KeyGroup{{Title: "Matrix", Bindings: []key.Binding{screen.UpKey, screen.DownKey, openKey, Key, againKey}}}
}

// Update implements [screen.Screen].
func (m *Matrix) Update(c screen.Canvas, msg tea.Msg) screen.Next {
	for i := range m.entries {
		if result, ok := m.entries[i].task.Finished(msg); ok {
			m.entries[i].Result = result
		}
	}
	switch msg := msg.(type) {
	case tea.KeyPressMsg:
		switch {
		case key.Matches(msg, openKey):
			return m.open()
		case key.Matches(msg, againKey):
			return screen.Do(m.Init())
		case key.Matches(msg, Key):
			subject := m.subject
			subject.Current = m.cursor
			return screen.Push(Menu(m.work, subject))
		}
	case tea.MouseClickMsg:
		if row := msg.Y - firstRow; row == m.cursor {
			return m.open()
		} else if 0 <= row && row < len(m.entries) {
			m.cursor = row
		}
	}
	m.cursor = screen.Move(msg, m.cursor, len(m.entries), len(m.entries))
	return screen.Next{}
}

func (m *Matrix) open() screen.Next {
	found := m.entries[m.cursor].Value
	if found == nil {
		return screen.Next{}
	}
	return screen.Push(stepper.NewViewer(m.subject.Title+": "+m.subject.Runs[m.cursor].Label, found.timeline))
}

func (m *Matrix) running() bool {
	return slices.ContainsFunc(m.entries, func(e entry) bool { return e.task.Running() })
}
