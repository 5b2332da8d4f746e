package play

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	tea "charm.land/bubbletea/v2"

	"reentry/lessons"
	"reentry/lessons/compiled"
	"reentry/lessons/progress"
	"reentry/lessons/workspace"
	"reentry/sim/lab"
	"reentry/sim/testkit/testbin"
	"reentry/tui/internal/play/starter"
	"reentry/tui/internal/screen"
	"reentry/tui/internal/testkit/harness"
)

func TestMain(m *testing.M) {
	lab.Serve(compiled.Registry)
	m.Run()
}

var builtin = sync.OnceValues(func() (*lessons.Course, error) { return lessons.Load("", "") })

// A learner has a home, and opens the playground in it.
type learner struct {
	*harness.Driver
	t         *testing.T
	home      string
	course    *lessons.Course
	env       Env
	stack     *screen.Stack
	farewells []string
}

func newLearner(t *testing.T) *learner {
	t.Helper()
	course, err := builtin()
	must(t, err)
	l := &learner{t: t, home: t.TempDir(), course: course}
	l.env = Env{
		Work: screen.NewWork(t.Context()), NoWatch: true,
		Farewell: func(line string) { l.farewells = append(l.farewells, line) },
	}
	l.env.Runner.Lab = lab.Lab{Engine: os.DirFS(testbin.Root()), Home: harness.NewHome(t), Executor: lab.InProcess{}}
	l.env.Workspace, l.env.Progress = workspace.In(l.home, course), progress.Open(l.home, course)
	t.Cleanup(l.env.Work.Stop)
	return l
}

func (l *learner) open(s screen.Screen) {
	l.stack = screen.NewStack(screen.Look{}, s)
	l.t.Cleanup(l.stack.Close)
	l.Driver = harness.Drive(l.t, l.stack, 100, 40)
}

func (l *learner) openFile(path string) {
	l.t.Helper()
	s, err := File(l.env, path)
	must(l.t, err)
	l.open(s)
}

func (l *learner) scenario(name string) lessons.Scenario {
	l.t.Helper()
	s, err := l.course.Scenario(name)
	must(l.t, err)
	return s
}

// rewrite replaces all the text in the editor, and leaves it unsaved.
func (l *learner) rewrite(source string) {
	l.Press("enter", "ctrl+home", "ctrl+shift+end")
	l.Send(tea.PasteMsg{Content: source})
	l.Press("esc")
}

// sees waits until the screen has shown each text in turn.
func (l *learner) sees(texts ...string) {
	l.t.Helper()
	for _, text := range texts {
		l.WaitFor(text)
	}
}

func (l *learner) lacks(text string) {
	l.t.Helper()
	if strings.Contains(l.Screen(), text) {
		l.t.Fatalf("the screen shows %q:\n%s", text, l.Screen())
	}
}

// script returns a program that prints "answer N", though that is nowhere in its
// text, so that only its trace can put it on the screen.
func script(n int) string { return fmt.Sprintf("console.log(\"answer\", %d);\n", n) }

func workflow(n int) string {
	return strings.Replace(starter.Go, `fmt.Println("total", total)`, fmt.Sprintf(`fmt.Println("answer", %d, total)`, n), 1)
}

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func newFile(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	write(t, path, content)
	return path
}

func write(t *testing.T, path, content string) {
	t.Helper()
	must(t, os.WriteFile(path, []byte(content), 0o644))
}

func writeByRenaming(t *testing.T, path, content string) {
	t.Helper()
	write(t, path+".tmp", content)
	must(t, os.Rename(path+".tmp", path))
}

func holds(t *testing.T, path, want string) {
	t.Helper()
	got, err := os.ReadFile(path)
	if err != nil || string(got) != want {
		t.Fatalf("%s holds %q (%v), want %q", path, got, err, want)
	}
}
