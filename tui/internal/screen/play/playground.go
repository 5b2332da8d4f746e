// Package play is the playground: an editor beside the trace of what was last
// saved. An exercise is the same screen, with a task and a verdict.
package play

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	tea "charm.land/bubbletea/v2"

	"reentry/lessons"
	"reentry/sim/lab"
	"reentry/tui/internal/flow/playground"
	"reentry/tui/internal/flow/practice"
	"reentry/tui/internal/flow/walk"
	"reentry/tui/internal/play/starter"
	"reentry/tui/internal/screen"
	"reentry/tui/internal/screen/editor"
	"reentry/tui/internal/screen/grid"
	"reentry/tui/internal/screen/live"
	"reentry/tui/internal/screen/stepper"
	"reentry/tui/internal/view/pane"
	"reentry/tui/internal/view/timeline"
)

// Env is what the playground needs of the app around it.
type Env struct {
	practice.Desk
	Work *screen.Work
	// Lesson leaves an exercise for the lesson that follows it.
	Lesson func(*lessons.Lesson) screen.Next
	// Farewell receives messages to print after the program exits.
	Farewell func(string)
	// NoWatch ignores saves from other editors, so that a test can wait
	// until nothing is pending.
	NoWatch bool
}

// File opens a user's own file, which is given a starter if it is new. With no
// path, it opens the one that the workspace has for the purpose.
func File(env Env, path string) (screen.Screen, error) {
	env.Runner.InPlace, env.Runner.Spare = true, &lab.Spare{}
	session := playground.New(env.Runner)
	if path == "" {
		program := lessons.Program{File: "workflow.go", Source: starter.Go}
		if env.Progress.Language() == lessons.JavaScript {
			program = lessons.Program{File: "workflow.js", Source: starter.JS}
		}
		session.File = new(env.Workspace.Playground(lessons.Scenario{Program: program}))
		return inWorkspace(env, session), nil
	}
	source, known := map[string]string{"go": starter.Go, "js": starter.JS}[lab.Language(path)]
	if !known {
		return nil, fmt.Errorf("%s: the playground opens a .go, .js or .ts file", path)
	}
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	doc := &document{path: path}
	if _, err = os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		err = doc.save(source)
	} else {
		err = doc.load()
	}
	if err != nil {
		return nil, err
	}
	return newModel(env, session, doc, doc.text()), nil
}

// Copy opens the learner's own copy of a scenario's code, and runs it as the
// scenario does.
func Copy(env Env, v walk.Visit) screen.Screen {
	return inWorkspace(env, playground.Copy(env.Desk, v))
}

// Resume opens an exercise in the language that suits the learner.
func Resume(env Env, e *lessons.Exercise) screen.Screen {
	return Exercise(env, env.Choose(context.Background(), e))
}

// Exercise opens the learner's answer to one version of an exercise.
func Exercise(env Env, e *lessons.Exercise) screen.Screen {
	p := inWorkspace(env, playground.Exercise(env.Desk, e))
	p.exercise = &exercise{Exercise: p.session.Exercise}
	p.editor.GoTo(playground.MapLines(e.Starter.Source, p.editor.Text())(e.Line), 0)
	return p
}

// inWorkspace opens even a file that cannot be made or read, and says why.
func inWorkspace(env Env, session *playground.Session) *model {
	file := session.File
	doc, source := &document{path: file.Path}, file.Starter
	err := file.Create()
	if err == nil {
		err = doc.load()
	}
	if err == nil {
		source = doc.text()
	}
	p := newModel(env, session, doc, source)
	if p.complain(err); source != file.Starter && source == file.Carried() {
		p.inform("This is your code from the last exercise. R replaces it with ours.")
	} else if source != file.Starter {
		p.inform("This is your file as you left it. R starts over, and keeps a copy.")
	}
	return p
}

var entryPoint = regexp.MustCompile(`(?m)^(func (Workflow|Main)|(async )?function\*? workflow|\S.*\.createFunction)\(`)

func newModel(env Env, session *playground.Session, doc *document, source string) *model {
	p := &model{
		env: env, session: session, doc: doc, editor: editor.New(lab.Language(doc.path), source),
		stepper: stepper.New(timeline.New(nil)), visited: -1,
	}
	p.stepper.SwitchLines, p.followed = p.switchLines, p.stepper.Event
	if at := entryPoint.FindStringIndex(source); at != nil {
		p.editor.GoTo(strings.Count(source[:at[0]], "\n")+1, 0)
	}
	return p
}

// A model is the playground's screen. Keys go either to its editor or to its trace.
type model struct {
	env      Env
	session  *playground.Session
	exercise *exercise // nil outside an exercise

	runs      *walk.Runs
	executing screen.Task
	settling  bool         // the job tries an answer's other cases, while its first trace is shown
	built     *atomic.Bool // the executing job has finished building
	tick      screen.Task
	ticks     int
	began     time.Time

	editor   *editor.Editor
	editing  bool
	doc      *document   // what the editor's text was loaded from
	outside  *document   // a later version, saved by another editor while this one had unsaved edits
	saves    screen.Task // of the file
	imports  screen.Task // of the files that it imports
	watchErr error       // why saves from other editors are not detected
	left     bool        // the learner chose to discard unsaved edits

	grid     *grid.Screen // the last that was opened, or nil
	stepper  *stepper.Stepper
	panes    []pane.Name
	followed int  // the event that the editor's cursor last moved to
	covered  bool // another screen is on top
	switched bool // the next trace is the one shown, with lines turned on or off

	notice  playground.Finding // about the file; it lasts until the next edit or save
	visited int                // the finding that the cursor was last sent to, or -1

	preparing screen.Task
	listing   screen.Task
}

// Init implements [screen.Screen].
func (p *model) Init() tea.Cmd {
	return tea.Batch(p.listen(), p.run(p.editor.Text()), p.prepare())
}

// prepare makes the workspace a module for the learner's own editor, and warms
// Go's build cache while they read, so that the first save is as quick as the rest.
func (p *model) prepare() tea.Cmd {
	if p.session.File == nil || lab.Language(p.doc.path) != "go" {
		return nil
	}
	env, spec := p.env, p.env.Runner.Spec(p.session.Latest.Scenario)
	return p.preparing.Start(env.Work, func(ctx context.Context) tea.Msg {
		err := env.Runner.Lab.Module(env.Workspace.Root)
		if err == nil && spec.Program.Builtin != "" {
			spec.Program.Builtin = ""
			var session *lab.Session
			if session, err = env.Runner.Lab.Open(ctx, spec); err == nil {
				err = session.Close()
			}
		}
		return func() {
			if p.session.Err == nil { // otherwise that is usually the same error
				p.complain(err)
			}
		}
	})
}

// Typing implements [screen.Typist].
func (p *model) Typing() bool { return p.editing }

// Close implements [screen.Closer]. Ctrl+c calls it without asking, so it keeps unsaved edits in a copy.
func (p *model) Close() {
	if p.unsaved() && !p.left {
		if kept, err := p.doc.keep(p.doc.encode(p.editor.Text())); err != nil {
			p.env.Farewell(fmt.Sprintf("Your unsaved edits could not be kept (%v), so here they are:\n%s", err, p.editor.Text()))
		} else {
			p.env.Farewell("Your unsaved edits are in " + kept)
		}
	}
	p.saves.Cancel()
	p.imports.Cancel()
	p.listing.Cancel()
	p.preparing.Cancel()
	p.stopJobs()
	if spare := p.env.Runner.Spare; spare != nil {
		p.env.Work.Go(spare.Close)
	}
}

// Update implements [screen.Screen].
func (p *model) Update(c screen.Canvas, msg tea.Msg) screen.Next {
	switch msg := msg.(type) {
	case tea.KeyPressMsg:
		return p.press(c, msg)
	case tea.PasteMsg:
		p.editing = true
		p.edit(msg)
	case tea.MouseMsg:
		return p.mouse(c, p.arrange(c), msg)
	case editedMsg:
		if msg.err != nil {
			p.complain(fmt.Errorf("%s: %w", msg.program, msg.err))
		}
		return screen.Do(p.reload())
	case live.InterruptMsg:
		p.session.Interrupt = msg.Name
		return screen.Do(p.restart())
	case walk.Action:
		if p.session.Actions = append(p.session.Actions, msg); msg.Restart {
			return screen.Do(p.restart())
		}
		return screen.Do(p.resume())
	}
	return p.stepper.Update(c, msg)
}

// Observe implements [screen.Observer]. It has the editor follow the event.
func (p *model) Observe(c screen.Canvas) tea.Cmd {
	if p.stepper.Event != p.followed && !p.editing {
		p.editor.GoTo(p.currentLine(), 0)
	}
	p.followed, p.covered = p.stepper.Event, c.Covered
	return nil
}

// show displays the result of the last job.
func (p *model) show() {
	p.visited = -1
	if t := p.session.Shown.Timeline; p.session.Err == nil {
		left := p.stepper.Timeline.At(p.stepper.Event)
		p.stepper.Load(t)
		p.stepper.Reported = p.exercise == nil                                        // an exercise's report has the verdict instead
		if panes := p.session.Panes(p.stepper.Panes); !slices.Equal(panes, p.panes) { // setting them again would undo a zoom
			p.panes = panes
			p.stepper.Want(panes...)
		}
		if p.stepper.Seek(t.Len() - 1); p.switched {
			p.stepper.Switch(t, left)
		}
	}
	p.switched, p.followed = false, p.stepper.Event
	// In an unedited starter the cursor stays at the task, even if a warning points elsewhere.
	if untouched := p.exercise != nil && p.editor.Text() == p.exercise.Starter.Source; !p.editing && !untouched {
		p.visit()
	}
	p.visited = -1 // so that the report is read from its start
}

func (p *model) edit(msg tea.Msg) {
	before := p.editor.Text()
	p.editor.Update(msg)
	after := p.editor.Text()
	if err := p.doc.check(after); err != nil && len(after) > len(before) {
		p.editor.Retract()
		p.complain(fmt.Errorf("not added, or the file could not be opened again: %w", err))
	} else if after != before && p.notice.Level == playground.Info {
		p.notice = playground.Finding{}
	}
}

func (p *model) mouse(c screen.Canvas, at layout, msg tea.MouseMsg) screen.Next {
	point := msg.Mouse()
	_, click := msg.(tea.MouseClickMsg)
	wheel, turned := msg.(tea.MouseWheelMsg)
	switch {
	case at.editor.contains(point):
		p.editing = p.editing || click
		p.editor.Update(screen.Shift(msg, -at.editor.x-2, -at.editor.y-1))
	case at.task.contains(point) && turned:
		p.exercise.scroll(at.task.on(c), screen.Wheel(wheel))
	case at.report.contains(point) && click:
		p.editing = p.visit() || p.editing
	case at.trace.contains(point):
		p.editing = p.editing && !click
		return p.stepper.Update(at.trace.on(c), screen.Shift(msg, -at.trace.x, -at.trace.y))
	}
	return screen.Next{}
}
