package screen_test

import (
	"context"
	"errors"
	"fmt"
	"image/color"
	"slices"
	"strings"
	"testing"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"reentry/tui/internal/screen"
	"reentry/tui/internal/testkit/harness"
	"reentry/tui/internal/view/theme"
)

// A probe is a screen that notes what reaches it, and opens another on "o".
type probe struct {
	name   string
	opens  screen.Screen
	claims []key.Binding
	got    []string
	closed bool
}

type noteMsg string

func (*probe) Init() tea.Cmd { return nil }

func (p *probe) Close() { p.closed = true }

func (p *probe) Keys(screen.Canvas, tea.KeyPressMsg) []screen.KeyGroup {
	return []screen.KeyGroup{{Title: "Probe", Bindings: p.claims}}
}

func (p *probe) View(c screen.Canvas) string { return p.name + " in " + c.Theme.Name() + " ╭é" }

func (p *probe) Update(_ screen.Canvas, msg tea.Msg) screen.Next {
	switch msg := msg.(type) {
	case noteMsg:
		p.got = append(p.got, string(msg))
	case tea.KeyPressMsg:
		if msg.Text == "o" {
			return screen.Push(p.opens)
		}
		p.got = append(p.got, msg.String())
	}
	return screen.Next{}
}

func drive(t *testing.T, look screen.Look, screens ...screen.Screen) *harness.Driver {
	return harness.Drive(t, screen.NewStack(look, screens...), 80, 24)
}

func wantGot(t *testing.T, p *probe, want ...string) {
	t.Helper()
	if !slices.Equal(p.got, want) {
		t.Errorf("%s got %q, want %q", p.name, p.got, want)
	}
}

func TestKeysReachOnlyTheTopAndResultsReachAll(t *testing.T) {
	top := &probe{name: "top"}
	bottom := &probe{name: "bottom", opens: top}
	d := drive(t, screen.Look{}, bottom)
	d.Press("o", "a")
	d.Send(noteMsg("result"))
	d.Press("esc", "b")
	wantGot(t, top, "a", "result")
	wantGot(t, bottom, "result", "b")
	if !top.closed || bottom.closed {
		t.Errorf("closed: top %v, bottom %v; want only the top", top.closed, bottom.closed)
	}
}

func TestAScreenCanClaimQuitButNotCtrlC(t *testing.T) {
	p := &probe{claims: []key.Binding{screen.Bind("q", "ask first", "q", "ctrl+c")}}
	d := drive(t, screen.Look{}, p)
	if d.Do("q"); d.Quit() {
		t.Error("q quit, though the screen has a use for it")
	}
	if d.Do("ctrl+c"); !d.Quit() {
		t.Error("ctrl+c did not quit")
	}
	wantGot(t, p, "q")
}

func TestHelpListsOnlyEnabledKeys(t *testing.T) {
	p := &probe{claims: []key.Binding{screen.Bind("a", "works", "a"), screen.When(false, screen.Bind("b", "sleeps", "b"))}}
	if help := drive(t, screen.Look{}, p).Do("?"); !strings.Contains(help, "works") || strings.Contains(help, "sleeps") {
		t.Errorf("help:\n%s", help)
	}
}

func TestTheme(t *testing.T) {
	for _, test := range []struct {
		name string
		look screen.Look
		keys []string
		want string
	}{
		{"follows a light background", screen.Look{}, nil, "in light"},
		{"a flag wins", screen.Look{Chosen: theme.Dark}, nil, "in dark"},
		{"NO_COLOR wins", screen.Look{Chosen: theme.Dark, NoColor: true}, nil, "in " + theme.None.Name()},
		{"the menu changes it", screen.Look{Chosen: theme.Dark}, []string{"ctrl+t", "3"}, "in contrast"},
		{"ASCII", screen.Look{ASCII: true}, nil, "in light +?"},
	} {
		t.Run(test.name, func(t *testing.T) {
			d := drive(t, test.look, &probe{})
			d.Send(tea.BackgroundColorMsg{Color: color.White})
			if got := d.Do(test.keys...); !strings.Contains(got, test.want) {
				t.Errorf("want %q in:\n%s", test.want, got)
			}
		})
	}
}

func TestMenuAnswersTheScreenBeneath(t *testing.T) {
	var items []screen.Item
	for i := range 40 {
		items = append(items, screen.Item{Label: fmt.Sprintf("item %d\x1b[2J", i), Answer: noteMsg(fmt.Sprint(i))})
	}
	p := &probe{opens: screen.NewMenu("Choose", items)}
	d := drive(t, screen.Look{}, p)
	if d.Do("o"); strings.Contains(d.Frame(), "\x1b[2J") {
		t.Error("a label's escape sequence reached the frame")
	}
	d.Do("3", "o", "down", "enter", "o", "end")
	d.Click("item 38")
	d.Do("o", "esc")
	wantGot(t, p, "2", "1", "38")
}

func TestPromptKeepsWhatItRefuses(t *testing.T) {
	p := &probe{opens: screen.NewPrompt("Name", "a hint", func(typed string) (tea.Msg, error) {
		if len(typed) < 3 {
			return nil, errors.New("too short")
		}
		return noteMsg(typed), nil
	})}
	d := drive(t, screen.Look{}, p)
	if got := d.Do("o", "q", "?", "enter"); !strings.Contains(got, "too short") {
		t.Errorf("no complaint in:\n%s", got)
	}
	d.Do("x", "backspace", "t", "enter")
	wantGot(t, p, "q?t")
}

func TestOnlyTheNewestJobOfATaskCounts(t *testing.T) {
	work := screen.NewWork(t.Context())
	defer work.Stop()
	var task screen.Task
	var got []string
	d := drive(t, screen.Look{}, &probe{})
	old := task.Start(work, func(ctx context.Context) tea.Msg {
		<-ctx.Done()
		return func() { got = append(got, "old") }
	})
	newest := task.Start(work, func(context.Context) tea.Msg { return func() { got = append(got, "new") } })
	if d.Send(old()); got != nil || !task.Running() {
		t.Error("the cancelled job's result was taken")
	}
	if d.Send(newest()); !slices.Equal(got, []string{"new"}) || task.Running() {
		t.Errorf("got %q; want the newest job's result", got)
	}
}

func TestStopWaitsForTasks(t *testing.T) {
	work, began, ended := screen.NewWork(t.Context()), make(chan struct{}), false
	var task screen.Task
	go task.Start(work, func(ctx context.Context) tea.Msg {
		close(began)
		<-ctx.Done()
		ended = true
		return nil
	})()
	<-began
	if work.Stop(); !ended {
		t.Error("Stop returned while a task was running")
	}
}
