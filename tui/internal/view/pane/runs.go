package pane

import (
	"fmt"
	"slices"
	"sort"
	"strings"

	"reentry/tracer"
	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/theme"
	"reentry/tui/internal/view/timeline"
)

// Runs shows a lane for each run.
var Runs = define("runs", kind{
	draw: scene.runs, rank: 10, hasContent: (*Set).hasSteps,
	say: func(c scene) []string { return DescribeList("Runs", c.Runs(), sayRun) },
	want: func(s *Set) want {
		lanes := s.lanes
		fixed := lanes.label() + lanes.functions + shortestLeadIn + endColumn
		width := across(min(fixed+min(lanes.stages, 3)*narrowColumn+boxWidth, 56), fixed+6+min(lanes.stages, 8)*lanes.column())
		return want{width: width, height: down(4, lanes.rows()+1, 20), weight: 2.5}
	},
})

func (s *Set) hasSteps() bool { return s.end.Promises() > 0 }

const (
	mostBranches   = 4  // rows in a lane; the last stands for all further branches
	narrowColumn   = 9  // holds "✚ saved"
	wordyColumn    = 14 // holds "◆ memo hit", and a line to the next
	endColumn      = 12 // holds "✓ returned", and the rest of what a run's last step says
	shortestLeadIn = 4
)

// A laneShape is what the picture of runs needs to know of the whole trace, so
// that it does not move while the events fill it in.
type laneShape struct {
	tops      []int // the first row of each lane, and last the number of rows
	stages    int   // in the longest run
	numbers   int   // the digits of the last run's number
	processes int   // the digits of the widest process ID
	functions int   // the cells of the widest name of an invoked function, with its arrow
	names     int   // the cells of the widest step's name
	parallel  bool

	calls, namedCalls int // the most in a run, and the cells that it takes to name them
}

func measureLanes(t *timeline.Timeline) laneShape {
	shape, runs := laneShape{tops: []int{0}}, t.End().Runs()
	shape.numbers = digits(max(runs.Len()-1, 0))
	for r := range runs.All() {
		rows := min(r.Branches(), mostBranches) + min(r.Afterwards().Len(), 1)
		shape.tops = append(shape.tops, shape.rows()+rows)
		shape.stages, shape.parallel = max(shape.stages, r.Stages()), shape.parallel || r.Branches() > 1
		shape.functions = max(shape.functions, text.Width(functionLabel(r)))
		if r.Process != 0 && t.Knows("process") {
			shape.processes = max(shape.processes, digits(r.Process))
		}
		if made, _ := r.Promises(); made > shape.calls {
			shape.calls, shape.namedCalls = made, -1
			for call := range min(made, 100) { // more would not fit anywhere
				shape.namedCalls += text.Width(r.Nth(call).Key.String()) + len("o  ")
			}
		}
	}
	for key := range t.Keys().All() {
		shape.names = max(shape.names, text.Width(key.String()))
	}
	return shape
}

func (l laneShape) rows() int { return l.tops[len(l.tops)-1] }

func (l laneShape) label() int { return len("run ") + l.numbers + 2 + l.processLabel() }

// functionLabel names the lane of an invoked or onFailure function.
func functionLabel(r timeline.Run) string {
	return either(r.Function == "", "", " → "+timeline.Excerpt(r.Function, 20))
}

func (l laneShape) processLabel() int { return either(l.processes == 0, 0, len("pid ")+l.processes+1) }

// column returns the width at which a column can show all its text.
func (l laneShape) column() int {
	if l.parallel {
		return clamp(l.names+len("+-+  saved --"), wordyColumn, 28)
	}
	return clamp(l.names+2, wordyColumn, 24)
}

// A grid is the columns of the lanes at one event. Stages outside it are folded.
type grid struct {
	scene
	label, leadIn, column int // widths
	functions             int // the part of the label that names a function
	from, to              int // the stages in view
	folded                bool
	heads                 []string // the columns' names
}

func (c scene) runs() body {
	runs := c.Runs()
	b := body{title: "Runs", empty: "Each run of the workflow will appear here."}
	if runs.Len() == 0 {
		return b
	}
	focus := runs.Len() - 1
	if 0 <= c.Event.Run && c.Event.Run < focus {
		focus = c.Event.Run
	}
	if c.width < narrowestGrid {
		functions := min(c.lanes.functions, c.width/4)
		label := c.lanes.label() - c.lanes.processLabel() - 1 + functions
		return grid{scene: c, label: label, functions: functions, to: c.lanes.stages}.shortLanes(b, focus)
	}
	g, tops := c.grid(runs.At(focus)), c.lanes.tops
	gap := either(c.height > c.lanes.rows()+len(tops)-1, 1, 0)
	top := func(run int) int { return tops[run] + gap*(run+1) }
	b.head = []text.Line{g.heading()}
	b.rows, b.follow = top(runs.Len())-gap, top(focus+1)-gap-1
	if hits := c.Count(tracer.MemoHit); g.folded && hits > 0 {
		b.detail = dim(timeline.Plural(runs.Len(), "run") + ", " + timeline.Plural(hits, "memo hit"))
	}
	var lane []text.Line
	drawn := -1
	b.row = func(row int) text.Line {
		run := sort.Search(runs.Len(), func(i int) bool { return top(i) > row }) - 1
		if run < 0 {
			return nil
		}
		if run != drawn {
			lane, drawn = g.lane(runs.At(run), run == c.Event.Run), run
		}
		if row -= top(run); row < len(lane) {
			return lane[row]
		}
		return nil
	}
	return b
}

func (c scene) grid(focus timeline.Run) grid {
	shape := c.lanes
	functions := min(shape.functions, c.width/5)
	g := grid{scene: c, label: shape.label() + functions, functions: functions, to: shape.stages}
	room, least := c.width-g.label-endColumn, either(shape.parallel, wordyColumn, narrowColumn)
	if lacking := shortestLeadIn + shape.stages*least - room; 0 < lacking && lacking <= shape.processLabel() {
		g.label, room = g.label-shape.processLabel(), room+shape.processLabel() // the steps' names matter more
	}
	lacking := shortestLeadIn + shape.stages*least - room
	if !shape.parallel && 0 < lacking && lacking <= shape.stages+3 { // a cell less for each part is better than a fold
		g.leadIn, g.column = shortestLeadIn-1, least-1
	} else if g.folded = shape.stages > 1 && lacking > 0; g.folded {
		g.leadIn = len("*-@x ") + digits(shape.stages) + 1
		room -= g.leadIn + g.leadIn // a fold at either end
		g.column = max(least, min(shape.names+2, shape.column()))
		columns := clamp(room/g.column, 1, shape.stages)
		turn := max(columns/2, 1) // half a page at a time, so that the names can be read while it plays
		g.from = clamp((focus.Stages()-columns+turn-1)/turn*turn, 0, shape.stages-columns)
		g.to = g.from + columns
	} else {
		roomy := shape.column() + 8
		g.column = clamp((room-shortestLeadIn-6)/max(shape.stages, 1), least, roomy)
		g.leadIn = clamp((room-g.column*shape.stages)/3, shortestLeadIn, 10)
	}
	g.heads = make([]string, g.to-g.from)
	g.name(focus)
	for i, runs := 0, c.Runs(); i < min(runs.Len(), c.height); i++ {
		if r := runs.At(runs.Len() - 1 - i); r.Function == focus.Function {
			g.name(r)
		}
	}
	return g
}

// name names each unnamed column after the run's step in it.
func (g grid) name(r timeline.Run) {
	for stage := g.from; stage < min(g.to, r.Stages()); stage++ {
		if head := &g.heads[stage-g.from]; *head == "" {
			*head = either(r.Width(stage) > 1, "in parallel", r.Call(stage, 0).Key.String())
		}
	}
}

func (g grid) heading() text.Line {
	var names strings.Builder
	for _, head := range g.heads {
		names.WriteString(text.Fit(head, g.column-1) + " ")
	}
	leadIn := max(g.leadIn, shortestLeadIn)
	top := text.Spaces(g.label+g.leadIn-leadIn) + text.Fit("top", leadIn)
	return join(dim(top), text.In(theme.Strong, names.String()), dim(either(g.to < g.lanes.stages, "…", "end")))
}

func (g grid) labelOf(r timeline.Run, current bool) text.Line {
	role := either(current, theme.Strong, theme.Dim)
	label := text.Fit(fmt.Sprintf("run %d", r.Number), len("run ")+g.lanes.numbers)
	if r.Process != 0 && g.lanes.processes > 0 && g.label == g.lanes.label()+g.functions {
		label += fmt.Sprintf(" pid %d", r.Process)
	}
	return join(text.In(role, label), text.In(theme.Accent, text.Truncate(functionLabel(r), g.functions))).Fit(g.label)
}

var callPhrases = map[tracer.Kind]string{
	tracer.MemoHit: "%s from the memo", tracer.MemoMiss: "%s missed", tracer.StepRun: "%s running",
	tracer.StepFail: "%s failed", tracer.MemoSave: "%s saved", tracer.Wait: "%s waiting",
}

var endingPhrases = map[tracer.Kind]string{
	"": "still running", tracer.Interrupt: "interrupted", tracer.Parked: "parked",
	tracer.Return: "returned", tracer.Crash: "crashed", tracer.Stop: "stopped",
}

// lastCalls returns the calls of a run's last few stages, and the first of those stages.
func lastCalls(r timeline.Run, branches int) (calls []timeline.Call, first int) {
	const mostStages = 6
	first = max(r.Stages()-mostStages, 0)
	for stage := first; stage < r.Stages(); stage++ {
		for branch := range min(r.Width(stage), branches) {
			calls = append(calls, r.Call(stage, branch))
		}
	}
	return slices.DeleteFunc(calls, func(call timeline.Call) bool { return call.Status == "" }), first
}

// outlasts reports whether a run stopped between a call's miss and its latest event.
func outlasts(call timeline.Call, stop timeline.Occurrence) bool {
	return stop.Kind != "" && call.Asked < stop.Index && stop.Index < call.Latest
}

// sayRun lists what happened in a run, in order.
func sayRun(r timeline.Run) string {
	var before, after []string // the run stopped
	calls, first := lastCalls(r, mostItems)
	if hits, misses := r.Tally(0, first); first > 0 {
		before = append(before, timeline.Plural(hits+misses, "earlier step"))
	}
	stop := r.Status().Cause
	for _, call := range calls {
		phrase := either(call.Skipped, "%s skipped", callPhrases[call.Status])
		if !call.Skipped && outlasts(call, stop) {
			phrase, after = callPhrases[tracer.MemoMiss], append(after, "then "+fmt.Sprintf(phrase, call.Key))
		}
		before = append(before, fmt.Sprintf(phrase, call.Key))
	}
	if warning, warned := r.Warning(); warned {
		before = append(before, strings.ToLower(timeline.Headline(warning.Event)))
	}
	ending := either(stop.Kind == tracer.Return && stop.State == tracer.StateError, "returned an error", endingPhrases[stop.Kind])
	happened := strings.Join(append(append(before, ending), after...), ", ")
	if r.Process != 0 {
		return fmt.Sprintf("%s, in process %d: %s", r.Name(), r.Process, happened)
	}
	return fmt.Sprintf("%s: %s", r.Name(), happened)
}

// narrowestGrid is the width below which the lanes have no room for columns.
const narrowestGrid = 44

// shortLanes draws each run as its steps and then its ending, on as many rows as they need.
func (g grid) shortLanes(b body, focus int) body {
	var lines []text.Line
	runs := g.Runs()
	// A row for each run comes before the names of the steps that were replayed.
	brief := 2*g.end.Runs().Len() > g.height
	for i := max(focus-mostWrapped, 0); i < min(runs.Len(), focus+mostWrapped); i++ {
		r := runs.At(i)
		lines = append(lines, g.shortLane(r, brief)...)
		if between := g.betweenRuns(r.Afterwards()); between != nil {
			lines = append(lines, between)
		}
		if i == focus {
			b.follow = len(lines) - 1
		}
	}
	return b.lines(lines)
}

func (g grid) shortLane(r timeline.Run, brief bool) []text.Line {
	calls, first := lastCalls(r, mostBranches)
	room := g.width - g.label
	stop, exit := g.stop(r, min(room, endColumn))
	before, after := []text.Line{g.fold(r, 0, first)}, []text.Line{stop}
	for _, call := range calls {
		sign, _, _ := g.callStatus(call)
		name := either(brief && call.Status == tracer.MemoHit, "", text.Truncate(call.Key.String(), room-2))
		side := either(outlasts(call, r.Status().Cause), &after, &before)
		*side = append(*side, g.mark(call.Latest, sign.with(name)))
	}
	parts := slices.Concat(before, after, []text.Line{exit.Cut(len(" "), room), g.badge(r, 0)})
	return beside([]text.Line{g.mark(r.Entered, g.labelOf(r, r.Number == g.Event.Run))}, flow(parts, " ", room))
}
