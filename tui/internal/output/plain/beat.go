package plain

import (
	"fmt"
	"slices"
	"strings"

	"reentry/lessons"
	"reentry/tui/internal/flow/walk"
	"reentry/tui/internal/view/markdown"
	"reentry/tui/internal/view/pane"
	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/timeline"
)

// tell reads out a beat. A question comes after what it is about, so that its
// options are next to the prompt.
func (r *reading) tell(p walk.Page) {
	r.sayf("%s", strings.TrimSuffix(fmt.Sprintf("Beat %d of %d: %s", r.walk.Index()+1, len(r.walk.Lesson().Beats), p.Title), ": "))
	if _, source := sourceOf(p); source != r.listed && slices.Contains(p.Panes, lessons.PaneCode) {
		r.readCode(p)
	}
	if p.Err != nil {
		r.sayf("This could not be run: %v\nType r to try again.", p.Err)
	}
	if p.Caveat != "" {
		r.sayf("%s", p.Caveat)
	}
	if p.Asking() {
		r.scene(p)
		r.prose(p.Prose)
		r.paragraph(options(p.Question)...)
		return
	}
	r.paragraph(verdict(p)...)
	if p.Fit == walk.Differs && p.Changed {
		r.outcome(p.Timeline)
		return
	}
	r.prose(p.Prose)
	r.scene(p)
}

func sourceOf(p walk.Page) (file, source string) {
	if p.Timeline == nil {
		return p.Scenario.Program.File, p.Scenario.Program.Source
	}
	code := p.Timeline.At(p.Event).Code()
	return code.File, code.Source
}

func (r *reading) readCode(p walk.Page) {
	file, source := sourceOf(p)
	r.code(file, source)
	r.listed = source
}

func option(q *walk.Question, i int) string {
	return strings.Join(markdown.Plain(q.Options[i].Text, 0), " ")
}

func options(q *walk.Question) []string {
	lines := make([]string, len(q.Options))
	for i := range lines {
		lines[i] = fmt.Sprintf("%d. %s", i+1, option(q, i))
	}
	return lines
}

func verdict(p walk.Page) []string {
	q := p.Question
	if q == nil || q.Answer == walk.None {
		return nil
	}
	says := "The run says: " + option(q, q.Answer)
	switch right, marked := p.Mark(); {
	case right:
		return []string{"You were right: " + option(q, q.Answer)}
	case marked:
		return []string{"You predicted: " + option(q, q.Guess), says}
	}
	return []string{says}
}

// scene says in words what the beat's panes would show.
func (r *reading) scene(p walk.Page) {
	if p.Timeline == nil || p.Event < 0 || p.Event == 0 && p.Asking() {
		return
	}
	r.paragraph(eventOf(p.Timeline, p.Event))
	panes := pane.New(p.Timeline)
	for _, name := range p.Panes {
		r.lines(panes.DescribeView(name, p.Event, pane.View{Engine: p.Engine})...)
	}
}

func (c *console) outcome(t *timeline.Timeline) {
	if t != nil {
		c.paragraph(t.Outcome())
	}
}

// narrate reads out a whole trace.
func (c *console) narrate(t *timeline.Timeline) {
	if t == nil {
		c.sayf("Nothing has been run.")
		return
	}
	var told strings.Builder
	_ = t.Narrate(&told) // a Builder takes all
	c.paragraph(text.SafeLines(strings.TrimSpace(told.String()))...)
}
