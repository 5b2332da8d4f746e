// Package export turns a lesson or a trace into a file to hand out. Every
// picture in one is drawn by the panes of the terminal.
package export

import (
	"slices"

	"reentry/lessons"
	"reentry/tracer"
	"reentry/tui/internal/flow/walk"
	"reentry/tui/internal/view/motion"
	"reentry/tui/internal/view/pane"
	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/timeline"
)

// A Format is a kind of file.
type Format struct {
	Name      string
	Extension string
	Render    func(*Material) ([]byte, error)
	Compares  bool // it shows the runs that [Maker.Others] adds
}

// Formats lists them all.
var Formats = []Format{
	{"html", ".html", page, true},
	{"cast", ".cast", cast, false},
	{"md", ".md", handout, false},
	{"perfetto", ".json", perfetto, false},
}

// Material is what is exported: the beats of a lesson or a talk, or a trace as a single beat.
type Material struct {
	title, summary string // safe
	beats          []beat

	course    *lessons.Course // nil for a trace
	place     string          // the key under which a browser stores the reader's progress
	exercises []*lessons.Exercise
}

func (m *Material) isLesson() bool { return m.course != nil }

type beat struct {
	*recording
	event int
	found bool      // the run has the event that the beat is about
	opens pane.View // where the code and the engine open at that event
	panes []pane.Name
	board *pane.Board // its lesson's layout; nil for a trace

	title   string // safe
	prose   string // Markdown, with the options of a prediction
	chapter string // safe: in a talk, the title of the lesson that begins here

	ids        []string // its own, and then those of the beats that it replaced
	question   *walk.Question
	narrations []string // HTML: with no guess, and then with each option guessed. A twin has none
	label      string   // the interrupt, or a twin's language
	others     []beat
}

func (b beat) asks() bool { return b.question != nil && !b.question.Revealed }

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

// stops returns the events in order, from before the first. If there are more than most, it
// returns a sample of about that size. That keeps both ends, where a workflow starts
// and where it is collected, and the first warnings.
func (r *recording) stops(most int) (events []int) {
	from, to, span := -1, r.Len()-1, r.Len()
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

// wayTo returns what plays on the way to a beat: the events since the beat
// before or, in another run, since the start.
func (m *Material) wayTo(index int) motion.Script {
	b, from := m.beats[index], -1
	if index > 0 && m.beats[index-1].recording == b.recording {
		from = m.beats[index-1].event
	}
	return motion.Between(b.Timeline, b.panes, from, b.event, motion.BeatTime)
}
