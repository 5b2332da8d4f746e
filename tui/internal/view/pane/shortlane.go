package pane

import (
	"slices"

	"reentry/tracer"
	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/timeline"
)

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
	const mostStages = 6
	var parts []text.Line
	room, first := g.width-g.label, max(r.Stages()-mostStages, 0)
	if first > 0 {
		parts = append(parts, g.fold(r, 0, first))
	}
	status, stopAt := r.Status(), -1
	for stage := first; stage < r.Stages(); stage++ {
		if stage == r.Stages()-1 && g.answeredLate(r) {
			stopAt = len(parts)
		}
		for branch := range min(r.Width(stage), mostBranches) {
			call := r.Call(stage, branch)
			if call.Status == "" {
				continue
			}
			sign, _, _ := g.callStatus(call)
			name := text.Truncate(call.Key.String(), room-2)
			if brief && call.Status == tracer.MemoHit {
				name = ""
			}
			parts = append(parts, g.mark(call.Latest, sign.with(name)))
		}
	}
	if stopAt < 0 {
		stopAt = len(parts)
	} else if status.Exited && status.Changed > lastWorked(r, r.Stages()-1) {
		parts = append(parts, g.mark(status.Changed, signs[tracer.Exited].with("exited")))
		status.Exited, status.Changed = false, status.Cause.Index
	}
	if ending := g.ending(status, min(room, endColumn)); ending != nil {
		parts = slices.Insert(parts, stopAt, g.mark(status.Changed, ending))
	}
	if warning, warned := r.Warning(); warned {
		parts = append(parts, g.mark(warning.Index, signs[tracer.Warning].with("")))
	}
	rows := []text.Line{g.mark(r.Entered, g.labelOf(r, r.Number == g.Event.Run)).Truncate(g.label)}
	for _, part := range parts {
		if rows[len(rows)-1].Width()+part.Width() > g.width {
			rows = append(rows, bare(text.Spaces(g.label)))
		}
		rows[len(rows)-1] = join(rows[len(rows)-1], part, bare(" "))
	}
	for i, row := range rows {
		rows[i] = row.Cut(0, g.width)
	}
	return rows
}
