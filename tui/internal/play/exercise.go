package play

import (
	"fmt"
	"slices"
	"strings"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"reentry/lessons"
	"reentry/lessons/progress"
	"reentry/sim/lab"
	"reentry/tui/internal/highlight"
	"reentry/tui/internal/markdown"
	"reentry/tui/internal/screen"
	"reentry/tui/internal/text"
	"reentry/tui/internal/theme"
)

// An exercise is the task beside the editor, and the verdict on the last run.
type exercise struct {
	*lessons.Exercise
	progress *progress.Store

	judged   bool
	failures []string

	behind bool // where there is room for only one, the trace is shown and not the task
	top    int  // the first line of the task in view
}

// judge marks the trial, and reports whether that is the learner's first pass.
func (e *exercise) judge(t *trial) bool {
	if e.judged = t.err == nil && t.unchanged(); !e.judged {
		return false
	}
	e.failures = e.Judge(t.shown.timeline.Trace())
	if !e.passes() || e.progress.Passed(e.Exercise) {
		return false
	}
	e.progress.Pass(e.Exercise)
	return true
}

func (e *exercise) passes() bool { return e.judged && len(e.failures) == 0 }

func (e *exercise) verdict() []finding {
	switch {
	case !e.judged:
		return []finding{{level: remark, text: "This is not the exercise's own run, so it is not judged. r goes back to that."}}
	case e.passes():
		return []finding{{level: success, label: "Passed", text: "the run did all that the task asks. S shows our solution."}}
	}
	var findings []finding
	for _, failure := range e.failures {
		findings = append(findings, finding{level: fault, label: "Not yet", text: failure})
	}
	return findings
}

func (e *exercise) hinted() int { return min(e.progress.Hints(e.Exercise), len(e.Hints)) }

// lines returns the task and its first hints.
func (e *exercise) lines(t theme.Theme, width, hints int) []string {
	lines := markdown.Render(t, e.Task, width)
	for i, hint := range e.Hints[:hints] {
		lines = append(lines, "", t.Paint(theme.Accent, text.Truncate(fmt.Sprintf("Hint %d of %d", i+1, len(e.Hints)), width)))
		lines = append(lines, markdown.Render(t, hint, width)...)
	}
	return lines
}

// height returns the rows that the task's box would like.
func (e *exercise) height(t theme.Theme, width int) int {
	return len(e.lines(t, max(width-4, 1), e.hinted())) + 2
}

func (e *exercise) scroll(box screen.Canvas, lines int) {
	hidden := max(e.height(box.Theme, box.Width)-box.Height, 0)
	e.top = max(min(min(e.top, hidden)+lines, hidden), 0)
}

func (e *exercise) view(box screen.Canvas) []string {
	columns, rows := text.Inside(box.Width, box.Height)
	lines := e.lines(box.Theme, max(columns, 1), e.hinted())
	hidden := max(len(lines)-rows, 0)
	top, note := min(e.top, hidden), ""
	if top < hidden {
		note = box.Theme.Paint(theme.Accent, "pgdn more")
	} else if top > 0 {
		note = "pgup more"
	}
	return text.Box{Title: "Task", Note: note}.Draw(box.Theme, lines[top:], box.Width, box.Height)
}

// solution shows the solution, and marks the lines that the starter does not have.
func (e *exercise) solution(t theme.Theme, width int) []string {
	const widest = 100
	var lines []string
	if e.Explanation != "" {
		lines = append(markdown.Render(t, e.Explanation, min(width, widest)), "")
	}
	starter, source := strings.Split(e.Starter.Source, "\n"), strings.Split(e.Solution.Source, "\n")
	for i, code := range highlight.Lines(t, lab.Language(e.Solution.File), e.Solution.Source) {
		mark := "  "
		if !slices.Contains(starter, source[i]) {
			mark = t.Paint(theme.Good, "+ ")
		}
		lines = append(lines, text.Hang(mark, code, width)...)
	}
	return lines
}

// study handles the keys that only an exercise has.
func (p *playground) study(c screen.Canvas, at layout, press tea.KeyPressMsg) screen.Next {
	e := p.exercise
	switch {
	case key.Matches(press, solutionKey):
		return screen.Push(screen.NewReader("A solution", e.solution))
	case key.Matches(press, turnKey):
		e.behind = !e.behind
	case key.Matches(press, readKey) && at.task.height == 0:
		e.behind = false
	case key.Matches(press, readKey):
		page := max(at.task.height-3, 1)
		e.scroll(at.task.on(c), screen.Move(press, page, 2*page+1, page)-page)
	case e.hinted() == len(e.Hints):
		e.behind = false
		p.tell("There are no more hints. S shows the solution.")
	default:
		e.behind = false
		e.top = len(e.lines(c.Theme, max(p.arrange(c).task.width-4, 1), e.hinted())) + 1
		e.progress.ShowHints(e.Exercise, e.hinted()+1)
		return screen.Do(p.record())
	}
	return stay()
}
