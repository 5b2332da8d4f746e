package lesson

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"reentry/lessons"
	"reentry/tui/internal/flow/walk"
	"reentry/tui/internal/screen"
	"reentry/tui/internal/screen/live"
	"reentry/tui/internal/screen/stepper"
	"reentry/tui/internal/view/markdown"
	"reentry/tui/internal/view/motion"
	"reentry/tui/internal/view/pane"
	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/theme"
	"reentry/tui/internal/view/timeline"
)

// panes returns the panes that a page asks for. A run that the learner has acted
// on gets the panes that show the result.
func panes(p walk.Page) []pane.Name {
	if p.Scenario.Lines && p.Switched {
		return slices.Concat([]pane.Name{pane.Code, pane.Vars}, slices.DeleteFunc(slices.Clone(p.Panes), func(name pane.Name) bool {
			return name == pane.Code || name == pane.Vars || name == pane.Holders
		}))
	}
	if p.Fit == walk.Live {
		if p.Timeline != nil && p.Timeline.End().Ledger().Len() > 0 {
			return []pane.Name{pane.Runs, pane.World, pane.Output, pane.Memo, pane.Code}
		}
		return []pane.Name{pane.Runs, pane.Output, pane.Memo, pane.Code}
	}
	return p.Panes
}

// Page returns what is shown.
func (s *Screen) Page() walk.Page { return s.page }

// Running reports whether the run to show is still in progress.
func (s *Screen) Running() bool { return s.page.Timeline == nil && s.page.WhyNotRun() == "" }

// Show draws the walk's beat at once, and starts the runs that it lacks.
func (s *Screen) Show() tea.Cmd {
	before := s.page.Scenario
	s.left = nil
	s.Refresh()
	s.Stepper.Want(panes(s.page)...)
	grows := s.page.Scenario.Name == before.Name && len(s.page.Scenario.Actions) > len(before.Actions)
	switch advances := s.Walk.Index() >= s.passed; {
	case grows, advances && s.passed > 0 && s.page.Scenario.Key() == before.Key():
		s.from = new(s.Stepper.Event)
	case advances:
		s.from = new(-1)
	default:
		s.from = nil
	}
	s.passed = s.Walk.Index() + 1
	if !grows || !s.Running() { // a trace that is about to grow stays up, so that the panes don't blink
		s.load()
	}
	return tea.Batch(s.play(), s.start())
}

// Prepare is [Screen.Show] for a lesson that is not on the screen yet. The next Show plays from the start.
func (s *Screen) Prepare() tea.Cmd {
	s.passed = len(s.Walk.Lesson().Beats)
	defer func() { s.passed = 0 }()
	return s.Show()
}

// play plays the way to the page's event, once, as soon as its run is there.
func (s *Screen) play() tea.Cmd {
	from := s.from
	if from == nil || s.Running() {
		return nil
	}
	s.from = nil
	return s.Stepper.PlayFrom(*from, motion.BeatTime)
}

// switchLines shows the run with lines, or the one without again, from the same place.
func (s *Screen) switchLines() tea.Cmd {
	if s.left == nil && s.page.Timeline != nil {
		s.left = new(s.Stepper.Timeline.At(s.Stepper.Event))
	}
	s.from = nil
	s.Walk.SwitchLines()
	s.Refresh()
	s.Stepper.Want(panes(s.page)...)
	s.load()
	return s.start()
}

// Refresh draws the text again, and leaves the stepper at its event.
func (s *Screen) Refresh() {
	s.page = s.Walk.Page()
	_, s.interrupt = walk.Interrupts(s.page.Scenario)
	_, s.ownInterrupt = walk.Interrupts(s.Walk.Beat().Scenario)
	s.Stepper.Narrate(s.Narrate(s.page))
}

func (s *Screen) load() {
	t := s.page.Timeline
	if t != nil && s.left != nil {
		s.Stepper.Switch(t, *s.left)
		s.left = nil
		return
	}
	if t == nil {
		t = walk.Unrun(s.page.Scenario)
	}
	if t != s.Stepper.Timeline {
		s.Stepper.Load(t)
	}
	s.Stepper.Seek(s.page.Event)
	if s.Running() && !s.page.Asking() {
		s.Stepper.Remark = "Running " + s.page.Scenario.Name + "…"
	}
}

// start begins the runs that the page lacks or, if it has them all, the next one.
// It cancels the runs that are no longer needed.
func (s *Screen) start() tea.Cmd {
	wanted := s.Walk.Missing()
	ahead, isAhead := s.Walk.Ahead()
	if isAhead && (len(wanted) == 0 || s.pending[ahead.Key()] != nil) {
		wanted = append(wanted, ahead)
	}
	for key, r := range s.pending {
		if !slices.ContainsFunc(wanted, func(w lessons.Scenario) bool { return w.Key() == key }) {
			r.Cancel()
			delete(s.pending, key)
		}
	}
	var cmds []tea.Cmd
	for _, scenario := range wanted {
		if s.pending[scenario.Key()] != nil {
			continue
		}
		s.pending[scenario.Key()] = new(screen.Task)
		cmds = append(cmds, s.pending[scenario.Key()].Start(s.env.Work, func(ctx context.Context) tea.Msg {
			t, err := s.runs.Timeline(ctx, scenario)
			return func() tea.Cmd { return s.record(scenario, t, err) }
		}))
	}
	return tea.Batch(cmds...)
}

func (s *Screen) record(scenario lessons.Scenario, t *timeline.Timeline, err error) tea.Cmd {
	delete(s.pending, scenario.Key())
	s.Walk.Record(scenario, t, err)
	switch scenario.Key() {
	case s.page.Scenario.Key():
		if s.Refresh(); s.page.Fit == walk.Lacks {
			s.Stepper.Want(panes(s.page)...)
		}
		s.load()
	case s.Walk.Beat().Scenario.Key():
		s.Refresh()
	}
	return tea.Batch(s.play(), s.start())
}

// View implements [screen.Screen].
func (s *Screen) View(c screen.Canvas) string {
	body := screen.Body(c)
	return screen.Page(c, s.header(c), s.Stepper.View(body), Footer(c, s.broken, s.hints(body)))
}

// Footer names some keys or, if the saved pack did not load, has the first line of why.
func Footer(c screen.Canvas, broken error, keys []key.Binding) string {
	if broken == nil {
		return screen.Footer(c, keys...)
	}
	first, _, _ := strings.Cut(broken.Error(), "\n")
	more := " " + screen.Hints(c, c.Width, screen.Short(WhyKey, "more")) + " "
	return text.Spread(c.Theme.Paint(theme.Warning, " ⚠ Not reloaded: "+text.Safe(first)), more, c.Width)
}

func (s *Screen) header(c screen.Canvas) string {
	lesson := s.Walk.Lesson()
	number := fmt.Sprintf("%d/%d ", slices.Index(s.course.Lessons, lesson)+1, len(s.course.Lessons))
	position := s.Stepper.Position(c)
	if s.Running() {
		position = c.Theme.Paint(theme.Running, "running…")
	}
	unsaved := ""
	if s.unsaved {
		unsaved = c.Theme.Paint(theme.Warning, "⚠ can't save")
	}
	return screen.Header(c, c.Theme.Paint(theme.Dim, number)+text.Safe(lesson.Title),
		s.Interrupt(c), position, unsaved)
}

// Interrupt returns the fact for a header that names the interrupt. It is empty if
// there is none or it has not been taught, unless the learner chose it.
func (s *Screen) Interrupt(c screen.Canvas) string {
	name := s.interrupt
	if name != s.ownInterrupt {
		return c.Theme.Paint(theme.Dim, "interrupt ") + c.Theme.Paint(theme.Warning, text.Safe(name))
	}
	if untaught := s.Walk.Lesson().Untaught; name == "none" || slices.Contains(untaught, "interrupt") || slices.Contains(untaught, name) {
		return ""
	}
	return screen.Fact(c, "interrupt", name)
}

// hints returns the two keys that matter most now, and the glossary's. With help and quit, that makes five.
func (s *Screen) hints(body screen.Canvas) []key.Binding {
	page, next := s.page, "next"
	switch {
	case page.Fit == walk.Live:
		next = "back to the lesson"
	case page.Asking() && page.Question.Guess == walk.None:
		next = "skip"
	case page.Asking():
		next = "reveal"
	}
	hints := screen.Enabled(
		AnswerKey(page), screen.Short(nextKey, next), s.Stepper.UnhideHint(body),
		screen.When(page.Fit == walk.Live, screen.Short(live.Key, "act")), screen.Short(previousKey, "back"),
	)
	return append(hints[:2], screen.Short(screen.TermsKey, "terms"))
}

// narrate adds the place in the lesson to a page's narration.
func (s *Screen) narrate(p walk.Page) stepper.Narration {
	n := Narration(p)
	n.Note = fmt.Sprintf("beat %d/%d", s.Walk.Index()+1, len(s.Walk.Lesson().Beats))
	return n
}

// Narration returns a page's text, formatted for the terminal.
func Narration(p walk.Page) stepper.Narration {
	content := func(t theme.Theme, width int) []string {
		return append(body(t, p, width), slices.Concat(options(t, p, width)...)...)
	}
	title := text.Safe(cmp.Or(p.Narration().Title, "Lesson"))
	return stepper.Narration{Title: title, Content: content, Event: p.Event, Line: p.Line, Engine: p.Engine, Asks: p.Asking()}
}

// body returns the narration without a question's options.
func body(t theme.Theme, p walk.Page, width int) []string {
	n := p.Narration()
	var failure, verdict, actions []string
	if n.Failure != "" {
		failure = marked(t, theme.Bad, "✗ ", n.Failure+"\nPress r to try again.", width)
	}
	if p.Fit == walk.Lacks {
		n.Caveat += " Then press r."
	}
	for _, v := range n.Verdict {
		const unwrapped = 1000 // a width at which an option stays on one line
		verdict = append(verdict, text.Wrap(t.Paint(v.Role, v.Sign+" "+v.Lead)+" "+markdown.Render(t, v.Option, unwrapped)[0], width)...)
	}
	prose := markdown.Render(t, n.Prose, width)
	if n.Quoted { // so that it does not look like a description of this run
		prose = nil
		for _, line := range markdown.Render(t, n.Prose, max(width-2, 1)) {
			prose = append(prose, t.Paint(theme.Dim, "┆ "+ansi.Strip(line)))
		}
	}
	for _, action := range n.Actions {
		actions = append(actions, t.Paint(theme.Code, text.Safe(action)))
	}
	return paragraphs(failure, marked(t, theme.Warning, "⚠ ", n.Caveat, width), append(verdict, prose...),
		text.Wrap(strings.Join(actions, t.Paint(theme.Dim, " → ")), width), text.Wrap(n.Outcome, width))
}

// options returns the lines of each of a question's options.
func options(t theme.Theme, p walk.Page, width int) (blocks [][]string) {
	for i, option := range p.Narration().Options {
		mark := t.Paint(theme.Dim, " ○ ")
		if i == p.Question.Guess {
			mark = t.Paint(theme.Accent, " ● ")
		}
		blocks = append(blocks, text.Indent(t.Paint(theme.Key, lessons.Letter(i))+mark, markdown.Render(t, option, max(width-4, 1))))
		if i == p.Question.Guess {
			for row, line := range blocks[i] {
				blocks[i][row] = t.Highlight(theme.Selection, text.Fit(line, width))
			}
		}
	}
	return blocks
}

// marked returns a message in a role's style, after a sign.
func marked(t theme.Theme, role theme.Role, sign, message string, width int) []string {
	if message == "" {
		return nil
	}
	return screen.Repaint(t, role, text.Indent(sign, screen.Prose(message, max(width-text.Width(sign), 1))))
}

// paragraphs joins the blocks that are not empty, with a blank line between.
func paragraphs(blocks ...[]string) []string {
	var lines []string
	for _, block := range blocks {
		if strings.Join(block, "") == "" {
			continue
		}
		if len(lines) > 0 {
			lines = append(lines, "")
		}
		lines = append(lines, block...)
	}
	return lines
}
