package plain

import (
	"fmt"
	"slices"
	"strings"

	"reentry/lessons"
	"reentry/tui/internal/flow/walk"
	"reentry/tui/internal/view/markdown"
	"reentry/tui/internal/view/pane"
	"reentry/tui/internal/view/timeline"
)

// readBeat reads out a beat. A question comes after what it is about, so that its
// options are next to the prompt.
func (r *lessonPrompt) readBeat(p walk.Page) {
	r.say(strings.TrimSuffix(fmt.Sprintf("Beat %d of %d: %s", r.walk.Index()+1, len(r.walk.Lesson().Beats), p.Title), ": "))
	if _, source := sourceOf(p); source != r.listed && slices.Contains(p.Panes, lessons.PaneCode) {
		r.readCode(p)
	}
	n := p.Narration()
	if n.Failure != "" {
		r.sayf("%s\nType r to try again.", n.Failure)
	}
	r.say(n.Caveat)
	if p.Asking() {
		r.scene(p)
	}
	var verdict, options []string
	for _, v := range n.Verdict {
		verdict = append(verdict, v.Lead+" "+oneLine(v.Option))
	}
	for i, option := range n.Options {
		options = append(options, fmt.Sprintf("%s. %s", lessons.Letter(i), oneLine(option)))
	}
	r.paragraph(verdict...)
	r.prose(n.Prose)
	r.paragraph(options...)
	if r.say(n.Outcome); !p.Asking() && n.Outcome == "" {
		r.scene(p)
	}
}

func oneLine(source string) string { return strings.Join(markdown.Plain(source, 0), " ") }

func sourceOf(p walk.Page) (file, source string) {
	if p.Timeline == nil {
		return p.Scenario.Program.File, p.Scenario.Program.Source
	}
	code := p.Timeline.At(p.Event).Code()
	return code.File, code.Source
}

func (r *lessonPrompt) readCode(p walk.Page) {
	file, source := sourceOf(p)
	r.code(file, source)
	r.listed = source
}

// scene says in words what the beat's panes would show.
func (r *lessonPrompt) scene(p walk.Page) {
	if p.Timeline == nil || p.Event < 0 || p.Event == 0 && p.Asking() {
		return
	}
	r.paragraph(eventOf(p.Timeline, p.Event))
	panes := pane.New(p.Timeline)
	for _, name := range p.Panes {
		r.lines(panes.DescribeView(name, p.Event, pane.View{Engine: p.Engine})...)
	}
}

// narrate reads out a whole trace.
func (c *console) narrate(t *timeline.Timeline) {
	if !c.hasRun(t) {
		return
	}
	var story strings.Builder
	_ = t.Narrate(&story) // writing to a Builder never fails
	c.say(strings.TrimSpace(story.String()))
}
