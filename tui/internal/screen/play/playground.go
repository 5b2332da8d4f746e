package play

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"reentry/lessons/workspace"
	"reentry/sim/lab"
	"reentry/tui/internal/flow/runner"
	"reentry/tui/internal/flow/watch"
	"reentry/tui/internal/screen"
	"reentry/tui/internal/screen/editor"
	"reentry/tui/internal/screen/grid"
	"reentry/tui/internal/screen/live"
	"reentry/tui/internal/screen/stepper"
	"reentry/tui/internal/view/pane"
	"reentry/tui/internal/view/timeline"
)

// A playground is the screen. The keys go either to its editor or to its trace.
type playground struct {
	env        Env
	title      string
	suggestion string    // what the lesson said to try, in Markdown
	exercise   *exercise // nil unless it is one

	editor   *editor.Editor
	editing  bool
	doc      *document       // what the editor's text was loaded from
	outside  *document       // a later version, saved elsewhere over unsaved edits
	origin   *workspace.File // nil for a user's own file, which has no starter to go back to
	watcher  *watch.Watcher
	watched  screen.Task[struct{}]
	imports  *watch.Watcher // of the files that the newest version leads to
	imported screen.Task[struct{}]
	deaf     error // why saves from other editors go unnoticed
	left     bool  // the learner has settled what becomes of unsaved edits

	trial    trial
	grid     *grid.Screen // the last that was opened, or nil
	stepper  *stepper.Stepper
	set      *pane.Set // of the trace on show
	panes    []pane.Name
	switched bool // the run that is awaited is the one on show with lines, or without

	notice  finding // about the file; it lasts until the next edit or save
	visited int     // the finding that the cursor was last sent to, or -1

	preparing screen.Task[struct{}]
	recording screen.Task[struct{}]
	listing   screen.Task[[]string]
}

var entryPoint = regexp.MustCompile(`(?m)^(func (Workflow|Main)|(async )?function\*? workflow|\S.*\.createFunction)\(`)

func newPlayground(env Env, title string, doc *document, source string, setting setting) *playground {
	p := &playground{
		env: env, title: title, doc: doc, editor: editor.New(lab.Language(doc.path), source),
		trial: trial{work: env.Work, runner: env.Runner, setting: setting, function: env.Runner.Function}, stepper: stepper.New(timeline.New(nil)), visited: -1,
	}
	if at := entryPoint.FindStringIndex(source); at != nil {
		p.editor.GoTo(strings.Count(source[:at[0]], "\n")+1, 0)
	}
	return p
}

// Init implements [screen.Screen].
func (p *playground) Init() tea.Cmd {
	return tea.Batch(p.listen(), p.run(p.editor.Text()), p.prepare())
}

// prepare makes the workspace a module for the learner's own editor, and warms
// Go's build cache while they read, so that the first save is as quick as the rest.
func (p *playground) prepare() tea.Cmd {
	if p.origin == nil || lab.Language(p.doc.path) != "go" {
		return nil
	}
	env, spec := p.env, p.env.Runner.Spec(p.trial.asked.scenario)
	return p.preparing.Start(env.Work, func(ctx context.Context) (struct{}, error) {
		if err := env.Runner.Lab.Module(env.Workspace.Root); err != nil || spec.Program.Builtin == "" {
			return struct{}{}, err
		}
		spec.Program.Builtin = ""
		session, err := env.Runner.Lab.Open(ctx, spec)
		if err != nil {
			return struct{}{}, err
		}
		return struct{}{}, session.Close()
	})
}

// Typing implements [screen.Typist].
func (p *playground) Typing() bool { return p.editing }

// Close implements [screen.Closer]. It is all the warning that ctrl+c gives.
func (p *playground) Close() {
	if p.unsaved() && !p.left {
		if kept, err := p.doc.keep(p.doc.encode(p.editor.Text())); err != nil {
			p.env.Farewell("Your unsaved edits could not be kept (" + err.Error() + "), so here they are:\n" + p.editor.Text())
		} else {
			p.env.Farewell("Your unsaved edits are in " + kept)
		}
	}
	p.stopListening()
	p.forgetImports()
	p.listing.Cancel()
	p.preparing.Cancel()
	p.trial.close()
	if spare := p.env.Runner.Spare; spare != nil {
		p.env.Work.Go(spare.Close)
	}
}

// Update implements [screen.Screen].
func (p *playground) Update(c screen.Canvas, msg tea.Msg) screen.Next {
	at := p.arrange(c)
	if result, ok := p.listing.Finished(msg); ok {
		p.complain(result.Err)
		return p.offer(result.Value)
	}
	offered := runner.Choices(p.trial.err) != nil
	if cmd, mine := p.finished(msg); mine && offered {
		return screen.Do(cmd)
	} else if mine {
		return p.offer(runner.Choices(p.trial.err)).And(cmd)
	}
	switch msg := msg.(type) {
	case tea.KeyPressMsg:
		return p.press(c, at, msg)
	case tea.PasteMsg:
		p.editing = true
		p.edit(msg)
	case tea.MouseMsg:
		return p.mouse(c, at, msg)
	case choice:
		return msg.of(p)
	case editedMsg:
		p.complain(msg.err)
		return screen.Do(p.reload())
	case stepper.InterruptMsg:
		p.trial.interrupt = msg.Name
		return screen.Do(p.trial.restart())
	case live.ActionMsg:
		return screen.Do(p.trial.act(msg))
	default:
		return p.step(c, at, msg)
	}
	return screen.Next{}
}

// finished takes what comes back from the background.
func (p *playground) finished(msg tea.Msg) (cmd tea.Cmd, mine bool) {
	if result, ok := p.watched.Finished(msg); ok {
		if p.deaf = result.Err; p.deaf != nil {
			p.stopListening()
			return p.reload(), true
		}
		return tea.Batch(p.reload(), p.listen()), true
	}
	if result, ok := p.imported.Finished(msg); ok {
		if result.Err != nil {
			p.deaf = result.Err
			return nil, true
		}
		return p.run(p.trial.asked.program.Source), true
	}
	if result, ok := p.preparing.Finished(msg); ok {
		// The trial tells of its own failure, which is most often the same one.
		if p.trial.err == nil {
			p.complain(result.Err)
		}
		return nil, true
	}
	if result, ok := p.recording.Finished(msg); ok {
		if result.Err != nil {
			p.tell(p.env.Progress.Notice())
		}
		return nil, true
	}
	if result, ok := p.trial.settling.Finished(msg); ok {
		if p.trial.err = result.Err; result.Err != nil {
			return nil, true
		}
		if p.trial.shown = result.Value; result.Value.verdict.Passes() {
			return p.record(), true // the learner may be stepping through the run by now
		}
		p.trial.shown.timeline = p.trial.shown.timeline.ForLearner(p.trial.early)
		return p.show(), true
	}
	cmd, ended := p.trial.update(msg)
	if ended {
		cmd = tea.Batch(p.show(), p.trial.settle())
	}
	return cmd, ended || cmd != nil
}

// run tries a version of the file. An exercise is judged by its own run, so
// there the learner's experiments are put aside.
func (p *playground) run(source string) tea.Cmd {
	if p.grid != nil {
		p.grid.Outdate()
	}
	if p.exercise != nil {
		p.trial.interrupt, p.trial.acts, p.trial.flipped = "", nil, false
	}
	return tea.Batch(p.watchImports(source), p.trial.start(p.doc.path, source))
}

// show puts up what the trial came to.
func (p *playground) show() tea.Cmd {
	p.visited = -1
	if p.trial.err == nil {
		left := p.stepper.Timeline().At(p.stepper.Event())
		p.stepper.Load(p.trial.shown.timeline)
		p.stepper.Reported(p.exercise == nil) // an exercise's report has the verdict instead
		p.set = pane.New(p.trial.shown.timeline)
		if panes := besideEditor(p.set); !slices.Equal(panes, p.panes) { // else a zoom stays
			p.panes = panes
			p.stepper.Want(panes...)
		}
		if p.stepper.Seek(p.trial.shown.timeline.Len() - 1); p.switched {
			p.stepper.Switch(p.trial.shown.timeline, left)
		}
	}
	p.switched = false
	// A starter stays where its task is, which need not be where its warning points.
	if untouched := p.exercise != nil && p.editor.Text() == p.exercise.Starter.Source; !p.editing && !untouched {
		p.visit()
	}
	p.visited = -1 // so that the report is read from its start
	if p.trial.err == nil && p.trial.shown.verdict.Passes() {
		return p.record()
	}
	return nil
}

func (p *playground) record() tea.Cmd {
	store := p.env.Progress
	return p.recording.Start(p.env.Work, func(context.Context) (struct{}, error) { return struct{}{}, store.Save() })
}

func (p *playground) edit(msg tea.Msg) {
	before := p.editor.Text()
	p.editor.Update(msg)
	after := p.editor.Text()
	if err := p.doc.check(after); err != nil && len(after) > len(before) {
		p.editor.Retract()
		p.complain(fmt.Errorf("not added, or the file could not be opened again: %w", err))
	} else if after != before && p.notice.level == remark {
		p.notice = finding{}
	}
}

// step passes a message to the stepper, and has the editor follow the event.
func (p *playground) step(c screen.Canvas, at layout, msg tea.Msg) screen.Next {
	before := p.stepper.Event()
	next := p.stepper.Update(at.trace.on(c), screen.Shift(msg, -at.trace.x, -at.trace.y))
	if p.stepper.Event() != before && !p.editing {
		if line := p.currentLine(); line > 0 {
			p.editor.GoTo(line, 0)
		}
	}
	return next
}

func (p *playground) mouse(c screen.Canvas, at layout, msg tea.MouseMsg) screen.Next {
	point := msg.Mouse()
	_, click := msg.(tea.MouseClickMsg)
	wheel, turned := msg.(tea.MouseWheelMsg)
	switch {
	case !click && !turned:
		return p.step(c, at, msg) // a drag of the scrubber goes on wherever the mouse is
	case at.editor.contains(point):
		p.editing = p.editing || click
		p.editor.Update(screen.Shift(msg, -at.editor.x-2, -at.editor.y-1))
	case at.task.contains(point) && turned:
		p.exercise.scroll(at.task.on(c), screen.Wheel(wheel))
	case at.report.contains(point) && click:
		p.editing = p.visit() || p.editing
	case at.trace.contains(point):
		p.editing = p.editing && !click
		return p.step(c, at, msg)
	}
	return screen.Next{}
}
