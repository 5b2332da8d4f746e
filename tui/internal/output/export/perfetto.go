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
	var done []*recording
	events, tracks := []traceEvent{}, 0
	for _, b := range m.beats {
		if !b.isSlide() && !slices.Contains(done, b.recording) {
			done = append(done, b.recording)
			drawn := tracksOf(b.recording, len(done), tracks)
			events, tracks = append(events, drawn.events...), drawn.tracks
		}
	}
	return json.Marshal(struct {
		Events []traceEvent `json:"traceEvents"`
	}{events})
}

// A track is a row in the viewer, on which slices may nest but not overlap.
type track struct {
	id   int
	busy bool // a step is running on it
}

type attempt struct {
	run int
	key timeline.Key
}

// A slice is an event whose end is not known yet.
type slice struct {
	event int
	track *track
}

// A tracker draws one recording as a process.
type tracker struct {
	*recording
	events  []traceEvent
	process int
	now     int
	tracks  int
	marks   int

	outside  *track
	branches map[int][]*track // of each run; the first has the run's own slice
	runs     map[int]int      // where that slice is in events
	running  map[attempt]slice
}

// tracksOf numbers its tracks after those of earlier recordings, because a viewer treats each number as one thread.
func tracksOf(r *recording, process, earlier int) tracker {
	t := tracker{recording: r, tracks: earlier, process: process, branches: map[int][]*track{}, runs: map[int]int{}, running: map[attempt]slice{}}
	t.add(traceEvent{Name: "process_name", Phase: "M", Args: &traceArgs{Name: r.name}})
	t.outside = t.newTrack("between the runs")
	for i := 0; i < r.Len(); {
		meaning, next := r.Passage(i, r.Len()-1)
		e := r.Trace().At(i)
		t.now = max(t.now, e.Micros) // a trace of several processes may have several clocks
		if t.marks++; t.marks > mostMarks || len(t.runs) == mostTracks && e.Kind == tracer.Enter {
			t.mark(t.outside, "cut short", "limit", &traceArgs{Meaning: "This leaves out the last " + timeline.Plural(r.Len()-i, "event") + "."})
			break
		}
		t.note(i, e, next-i > 1, r.argsOf(i, meaning))
		i = next
	}
	t.mark(t.outside, cmp.Or(text.Safe(string(r.Trace().Summary.Outcome)), "cut off"), "outcome", &traceArgs{Meaning: r.Outcome()})
	return t
}

func (t *tracker) note(event int, e tracer.Event, flood bool, args *traceArgs) {
	if e.Kind == tracer.Enter {
		runs := t.At(event).Runs()
		name := runs.At(runs.Len() - 1).Name()
		t.branches[e.Run] = []*track{t.newTrack(name)}
		t.runs[e.Run] = t.begin(t.branches[e.Run][0], name, e.Kind, args).event
		return
	}
	on, name := t.outside, string(e.Kind)
	if run, begun := t.runs[e.Run]; begun && e.Kind != tracer.Finalized {
		on = t.branches[e.Run][0]
		t.extend(run)
	}
	if e.Kind == tracer.Effect || e.Kind == tracer.EffectLoad {
		name += " " + timeline.Excerpt(e.Text+" "+string(e.State), 100)
	} else if e.Step != "" {
		name += " " + timeline.KeyOf(e).String()
	}
	if flood {
		name = args.Meaning
	}
	step := attempt{e.Run, timeline.KeyOf(e)}
	if s, runs := t.running[step]; runs && (e.Kind == tracer.MemoSave || e.Kind == tracer.StepFail) {
		t.extend(s.event)
		s.track.busy = false
		delete(t.running, step)
	}
	if e.Kind == tracer.Crash || e.Kind == tracer.Stop {
		t.endAttempts(e.Run)
	}
	if e.Kind == tracer.StepRun && on != t.outside {
		t.running[step] = t.begin(t.freeBranch(e.Run), step.key.String(), e.Kind, args)
		return
	}
	t.mark(on, name, string(e.Kind), args)
}

// endAttempts ends the steps that were running when a run died.
func (t *tracker) endAttempts(run int) {
	for step, s := range t.running {
		if step.run == run {
			t.extend(s.event)
			delete(t.running, step)
		}
	}
}

// freeBranch takes a track of a run that has no step running on it.
func (t *tracker) freeBranch(run int) *track {
	branches := t.branches[run]
	i := slices.IndexFunc(branches, func(branch *track) bool { return !branch.busy })
	if i < 0 {
		i = len(branches)
		t.branches[run] = append(branches, t.newTrack(fmt.Sprintf("run %d, branch %d", run, i+1)))
	}
	t.branches[run][i].busy = true
	return t.branches[run][i]
}

func (t *tracker) newTrack(name string) *track {
	t.tracks++
	t.add(traceEvent{Name: "thread_name", Phase: "M", Track: t.tracks, Args: &traceArgs{Name: name}})
	t.add(traceEvent{Name: "thread_sort_index", Phase: "M", Track: t.tracks, Args: &traceArgs{Order: t.tracks}})
	return &track{id: t.tracks}
}

func (t *tracker) add(e traceEvent) {
	e.Process, e.Time = t.process, t.now
	t.events = append(t.events, e)
}

func (t *tracker) mark(on *track, name, category string, args *traceArgs) {
	t.add(traceEvent{Name: name, Category: category, Phase: "i", Scope: "t", Track: on.id, Args: args})
}

func (t *tracker) begin(on *track, name string, kind tracer.Kind, args *traceArgs) slice {
	t.add(traceEvent{Name: name, Category: string(kind), Phase: "X", Duration: new(int), Track: on.id, Args: args})
	return slice{len(t.events) - 1, on}
}

// extend makes a slice last until now.
func (t *tracker) extend(event int) { *t.events[event].Duration = t.now - t.events[event].Time }
