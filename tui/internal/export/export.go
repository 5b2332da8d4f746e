// Package export turns a lesson or a trace into a file to hand out. Every
// picture in one is drawn by the panes of the terminal.
package export

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"reentry/lessons"
	"reentry/tracer"
	"reentry/tui/internal/pane"
	"reentry/tui/internal/text"
	"reentry/tui/internal/theme"
	"reentry/tui/internal/timeline"
	"reentry/tui/internal/walk"
)

// A Format is a kind of file.
type Format struct {
	Name      string
	Extension string
	Render    func(*Material) ([]byte, error)
}

// Formats lists them all.
var Formats = []Format{
	{"html", ".html", page},
	{"cast", ".cast", cast},
	{"md", ".md", handout},
	{"perfetto", ".json", perfetto},
}

// Material is what is exported: the beats of a lesson, or a trace as a single beat.
type Material struct {
	title, summary string // safe
	lesson         bool
	beats          []beat
}

type beat struct {
	*recording
	event int
	opens pane.View // where the code and the engine open at that event
	panes []pane.Name

	title string // safe
	prose string // Markdown, with the options of a prediction
}

func beatOf(p walk.Page, r *recording) beat {
	return beat{recording: r, event: p.Event, opens: pane.View{Line: p.Line, Engine: p.Engine}, panes: p.Panes, title: text.Safe(p.Title), prose: proseOf(p)}
}

func (b beat) view(event int) pane.View {
	if event != b.event {
		return pane.View{}
	}
	return b.opens
}

// A recording is one run of a scenario, which several beats may share.
type recording struct {
	*timeline.Timeline
	name string // safe
	set  *pane.Set
}

func record(name string, t *timeline.Timeline) *recording {
	return &recording{t, text.Safe(name), pane.New(t)}
}

// OfTrace returns the material of a trace.
func OfTrace(trace *tracer.Trace) *Material {
	r := record("", timeline.New(trace))
	r.name = r.Title()
	only := beat{recording: r, event: -1, panes: slices.Concat(r.set.Defaults(), r.set.Extras())}
	return &Material{title: r.name, summary: r.Outcome(), beats: []beat{only}}
}

// OfLesson runs each scenario that a lesson's beats are about, and returns its material.
func OfLesson(ctx context.Context, lesson *lessons.Lesson, run lessons.Runner) (*Material, error) {
	m := &Material{title: text.Safe(lesson.Title), summary: text.Safe(lesson.Summary), lesson: true}
	w, recordings := walk.New(lesson), map[*timeline.Timeline]*recording{}
	for more := true; more; more = w.Go(w.Index() + 1) {
		for _, s := range w.Missing() {
			trace, err := run(ctx, s)
			if errors.As(err, new(*lessons.LackError)) {
				w.Record(s, nil, err)
				continue
			} else if err != nil {
				return nil, fmt.Errorf("running %s: %w", s.Name, err)
			}
			t := timeline.New(trace)
			recordings[t] = record(nameOf(s), t)
			w.Record(s, t, nil)
		}
		p := w.Page()
		if p.Fit == walk.Lacks {
			p.Timeline = walk.Unrun(p.Scenario)
			recordings[p.Timeline] = record(nameOf(p.Scenario), p.Timeline)
		} else if p.Fit != walk.Fits {
			return nil, fmt.Errorf("beat %d of %s is not true of its run: `reentry pack check` says why", w.Index()+1, lesson.ID)
		}
		m.beats = append(m.beats, beatOf(p, recordings[p.Timeline]))
	}
	return m, nil
}

func nameOf(s lessons.Scenario) string {
	var actions []string
	for _, action := range s.Actions {
		actions = append(actions, action.Text)
	}
	if slices.Equal(actions, []string{"run"}) {
		return s.Name
	}
	return s.Name + ": " + strings.Join(actions, ", ")
}

func proseOf(p walk.Page) string {
	prose := strings.TrimSpace(p.Prose)
	switch q := p.Question; {
	case p.Fit == walk.Lacks:
		prose = p.Caveat + "\n\n> " + strings.ReplaceAll(prose, "\n", "\n> ")
	case p.Asking():
		prose = "**Predict.**\n\n" + prose + "\n"
		for i, option := range q.Options {
			prose += fmt.Sprintf("\n%d. %s", i+1, option.Text)
		}
	case q != nil && q.Answer != walk.None:
		prose = fmt.Sprintf("**The run says:** %s\n\n%s", q.Options[q.Answer].Text, prose)
	}
	return strings.Join(text.SafeLines(prose), "\n")
}

// stops returns the events from one to another, in order, or about most of them
// if there are more. It keeps both ends, where a workflow starts and where it
// is collected, and the first warnings.
func (r *recording) stops(from, to, most int) []int {
	var events []int
	span := to - from
	if span < most {
		for event := from; event <= to; event++ {
			events = append(events, event)
		}
		return events
	}
	for i := range most / 4 {
		events = append(events, from+i, to-i/2, from+span*(2*i+1)/(most/2+1), from+span*(2*i+2)/(most/2+1))
	}
	for i, problems := 0, r.At(to).Problems(); i < min(problems.Len(), most/8); i++ {
		events = append(events, max(problems.At(i).Index, from))
	}
	slices.Sort(events)
	return slices.Compact(events)
}

// position says where an event is, as the terminal's header does.
func (r *recording) position(event int) string {
	if r.Len() == 0 {
		return "not run"
	}
	position := fmt.Sprintf("event %s/%s", timeline.Number(event+1), timeline.Number(r.Len()))
	if r.Trace().Summary.Outcome == "" {
		return position + ", cut off"
	}
	return position
}

// stacked draws panes one above another, each as tall as it wants to be.
func (b beat) stacked(names []pane.Name, event, width int) (lines []text.Line) {
	for _, name := range names {
		lines = append(lines, b.set.Draw(name, event, width, b.set.Height(name, width), b.view(event))...)
	}
	return lines
}

// unstyled returns the text of a picture.
func unstyled(picture []text.Line) []string { return text.Paint(theme.Theme{}, picture) }
