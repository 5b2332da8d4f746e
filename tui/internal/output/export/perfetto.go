package export

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"reentry/tracer"
	"reentry/tui/internal/view/pane"
	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/timeline"
)

// The most tracks of runs, and marks on them, for one recording.
const mostTracks, mostMarks = 10_000, 50_000

// A traceEvent is one entry of Chrome's trace event format.
type traceEvent struct {
	Name     string     `json:"name"`
	Category string     `json:"cat,omitempty"`
	Phase    string     `json:"ph"`
	Time     int        `json:"ts"`
	Duration *int       `json:"dur,omitempty"`
	Scope    string     `json:"s,omitempty"`
	Process  int        `json:"pid"`
	Track    int        `json:"tid"`
	Args     *traceArgs `json:"args,omitempty"`
}

type traceArgs struct {
	Name    string `json:"name,omitempty"`
	Order   int    `json:"sort_index,omitempty"`
	Meaning string `json:"meaning,omitempty"`
	File    string `json:"file,omitempty"`
	Line    int    `json:"line,omitempty"`

	Variables []string `json:"variables,omitempty"`
	Stack     []string `json:"stack,omitempty"`
	Engine    []string `json:"engine,omitempty"`
}

// argsOf returns an event's details, as the panes would show them.
func (r *recording) argsOf(event int, meaning string) *traceArgs {
	state := r.At(event)
	args := &traceArgs{Meaning: meaning, File: text.Safe(state.Event.File), Line: state.Event.Line}
	if state.Event.Kind == tracer.Line {
		args.Variables = r.set.Describe(pane.Vars, event)
	}
	if len(state.Event.Frames()) > 0 {
		args.Stack = r.set.Describe(pane.Stack, event)
	}
	if len(state.EngineFrames()) > 0 {
		args.Engine = r.set.Describe(pane.Engine, event)
	}
	return args
}

func perfetto(m *Material) ([]byte, error) {
	t, drawn := tracker{events: []*traceEvent{}}, map[*recording]bool{}
	for _, b := range m.beats {
		if !b.isSlide() && !drawn[b.recording] {
			drawn[b.recording] = true
			t.draw(b.recording)
		}
	}
	return json.Marshal(map[string]any{"traceEvents": t.events})
}

// A tracker draws each recording as a process. Its rows are tracks, on which slices may nest but not overlap.
type tracker struct {
	events  []*traceEvent
	process int
	tracks  int // in all processes, because a viewer treats each number as one thread
	now     int
}

// A runSlice is a run's slice, and the steps that are running in it. Parallel steps each get a track.
type runSlice struct {
	*traceEvent
	branches int
	free     []int // the tracks with no step running, in order
	running  map[timeline.Key]*traceEvent
}

func (t *tracker) draw(r *recording) {
	t.process, t.now = t.process+1, 0
	t.add(traceEvent{Name: "process_name", Phase: "M", Args: &traceArgs{Name: r.name}})
	outside, runs := t.newTrack("between the runs"), map[int]*runSlice{}
	for i, marks := 0, 0; i < r.Len(); marks++ {
		meaning, next := r.Passage(i, r.Len()-1)
		e := r.Trace().At(i)
		t.now = max(t.now, e.Micros) // a trace of several processes may have several clocks
		if marks == mostMarks || len(runs) == mostTracks && e.Kind == tracer.Enter {
			t.mark(outside, "cut short", "limit", &traceArgs{Meaning: "This leaves out the last " + timeline.Plural(r.Len()-i, "event") + "."})
			break
		}
		name, args := markName(e), r.argsOf(i, meaning)
		if next-i > 1 {
			name = meaning
		}
		switch run := runs[e.Run]; {
		case e.Kind == tracer.Enter:
			all := r.At(i).Runs()
			name = all.At(all.Len() - 1).Name()
			track := t.newTrack(name)
			runs[e.Run] = &runSlice{t.begin(track, name, e.Kind, args), 1, []int{track}, map[timeline.Key]*traceEvent{}}
		case run == nil || e.Kind == tracer.Finalized:
			t.mark(outside, name, string(e.Kind), args)
		default:
			t.note(run, e, name, args)
		}
		i = next
	}
	t.mark(outside, cmp.Or(text.Safe(string(r.Trace().Summary.Outcome)), "cut off"), "outcome", &traceArgs{Meaning: r.Outcome()})
}

func markName(e tracer.Event) string {
	switch {
	case e.Kind == tracer.Effect || e.Kind == tracer.EffectLoad:
		return string(e.Kind) + " " + timeline.Excerpt(e.Text+" "+string(e.State), 100)
	case e.Step != "":
		return string(e.Kind) + " " + timeline.KeyOf(e).String()
	}
	return string(e.Kind)
}

// note draws an event of a run, which may begin or end its steps.
func (t *tracker) note(run *runSlice, e tracer.Event, name string, args *traceArgs) {
	t.extend(run.traceEvent)
	switch key := timeline.KeyOf(e); e.Kind {
	case tracer.StepRun:
		if len(run.free) == 0 {
			run.branches++
			run.free = append(run.free, t.newTrack(fmt.Sprintf("run %d, branch %d", e.Run, run.branches)))
		}
		run.running[key], run.free = t.begin(run.free[0], key.String(), e.Kind, args), run.free[1:]
		return
	case tracer.MemoSave, tracer.StepFail:
		if step := run.running[key]; step != nil {
			t.extend(step)
			run.free = append(run.free, step.Track)
			slices.Sort(run.free)
			delete(run.running, key)
		}
	case tracer.Crash, tracer.Stop:
		for _, step := range run.running {
			t.extend(step)
		}
		clear(run.running)
	}
	t.mark(run.Track, name, string(e.Kind), args)
}

func (t *tracker) newTrack(name string) int {
	t.tracks++
	t.add(traceEvent{Name: "thread_name", Phase: "M", Track: t.tracks, Args: &traceArgs{Name: name}})
	t.add(traceEvent{Name: "thread_sort_index", Phase: "M", Track: t.tracks, Args: &traceArgs{Order: t.tracks}})
	return t.tracks
}

func (t *tracker) add(e traceEvent) *traceEvent {
	e.Process, e.Time = t.process, t.now
	t.events = append(t.events, &e)
	return &e
}

func (t *tracker) mark(track int, name, category string, args *traceArgs) {
	t.add(traceEvent{Name: name, Category: category, Phase: "i", Scope: "t", Track: track, Args: args})
}

func (t *tracker) begin(track int, name string, kind tracer.Kind, args *traceArgs) *traceEvent {
	return t.add(traceEvent{Name: name, Category: string(kind), Phase: "X", Duration: new(int), Track: track, Args: args})
}

// extend makes a slice last until now.
func (t *tracker) extend(slice *traceEvent) { *slice.Duration = t.now - slice.Time }
