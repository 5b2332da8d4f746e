package pane

import (
	"cmp"
	"fmt"
	"strings"

	"reentry/tracer"
	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/theme"
	"reentry/tui/internal/view/timeline"
)

// A pen draws one row of a lane from left to right.
type pen struct {
	row    text.Line
	column int
	role   theme.Role // of the line that it draws next
}

func (p *pen) put(parts ...text.Line) {
	for _, part := range parts {
		p.row, p.column = append(p.row, part...), p.column+part.Width()
	}
}

// lineTo extends the lane to a column.
func (g grid) lineTo(p *pen, column int) {
	gap := column - p.column
	if p.column > g.label+1 && gap > 0 { // a word ends here, and not the dot at the top
		p.put(bare(" "))
		gap--
	}
	p.put(text.In(cmp.Or(p.role, theme.Border), text.Repeat("─", gap)))
	p.role = theme.Border
}

func (g grid) columnOf(stage int) int { return g.label + g.leadIn + (stage-g.from)*g.column }

// lane draws a run: a row for each parallel branch, and one for what happened
// between it and the next.
func (g grid) lane(r timeline.Run, current bool) []text.Line {
	pens, stages := make([]pen, min(r.Branches(), mostBranches)), r.Stages()
	main := &pens[0]
	main.put(g.labelOf(r, current), g.mark(r.Entered, signs[tracer.Enter].with("")))
	if g.from > 0 && stages > 0 {
		main.put(text.In(theme.Border, "─"), g.fold(r, 0, min(g.from, stages)))
	}
	late := g.answeredLate(r)
	for stage := g.from; stage < min(g.to, stages); stage++ {
		g.lineTo(main, g.columnOf(stage))
		if late && stage == stages-1 {
			g.stoppedFirst(pens, r)
		} else {
			g.stage(pens, r, stage, stage == stages-1)
		}
	}
	if stages > g.to {
		g.lineTo(main, g.columnOf(g.to))
		main.put(g.fold(r, g.to, stages))
	}
	if !late {
		if r.Status().Cause.Kind == tracer.Return && g.to == g.lanes.stages && g.columnOf(g.to) > main.column {
			g.lineTo(main, g.columnOf(g.to))
		} else {
			main.put(bare(" "))
		}
		stop, _ := g.stop(r, g.width-main.column)
		main.put(stop)
	}
	if badge := g.badge(r, g.width-main.column-1); badge != nil {
		main.put(bare(" "), badge)
	}
	rows := make([]text.Line, len(pens), len(pens)+1)
	for i := range pens {
		rows[i] = pens[i].row
	}
	return append(rows, g.betweenRuns(r.Afterwards()))
}

// badge draws a run's warning, if it has one, with the code if there is room.
func (g grid) badge(r timeline.Run, room int) text.Line {
	warning, warned := r.Warning()
	if !warned {
		return nil
	}
	code := timeline.Excerpt(string(warning.Code), g.width)
	return g.mark(warning.Index, signs[tracer.Warning].with(either(text.Width(code)+2 <= room, code, "")))
}

// stop draws how a run stopped. If steps were executed between that and its exit, the exit is drawn apart.
func (g grid) stop(r timeline.Run, room int) (stop, exit text.Line) {
	status := r.Status()
	if g.answeredLate(r) && status.Exited && status.Changed > lastWorked(r) {
		exit, status.Exited, status.Changed = g.mark(status.Changed, dim(exited)), false, status.Cause.Index
	}
	return g.mark(status.Changed, g.ending(status, room-exit.Width())), exit
}

// answeredLate reports whether a run's last stage is in view, and was executed after the run had stopped.
func (g grid) answeredLate(r timeline.Run) bool {
	last, stop := r.Stages()-1, r.Status().Cause
	stopped := stop.Kind == tracer.Interrupt || stop.Kind == tracer.Parked
	return stopped && g.from <= last && last < g.to && lastWorked(r) > stop.Index
}

// lastWorked returns the latest event of the last stage's steps after their miss or hit, or -1.
func lastWorked(r timeline.Run) int {
	stage, latest := r.Stages()-1, -1
	for branch := range min(r.Width(stage), mostBranches) {
		if call := r.Call(stage, branch); call.Latest > call.Asked {
			latest = max(latest, call.Latest)
		}
	}
	return latest
}

// stoppedFirst draws such a stage in the order of events: the miss, the stop, and then the steps' results.
func (g grid) stoppedFirst(pens []pen, r timeline.Run) {
	main := &pens[0]
	room, shortestStop := g.width-main.column-2*g.badge(r, 0).Width(), len("# ")+len(g.parkedWords(g.waiting(), r.Status(), 0))
	results := g.calls(r, r.Stages()-1, max(room-shortestStop-1, narrowColumn-2))
	room -= widthOf(results) + 1
	stop, exit := g.stop(r, room)
	if miss := signs[tracer.MemoMiss].with("miss "); join(miss, stop, exit).Width() <= room {
		main.put(miss)
	}
	if exit == nil || shortestStop+exit.Width() <= room { // if only one fits, show the exit
		main.put(stop, bare(" "))
	}
	putBelow(pens, main.column, results)
	main.put(exit)
}

// fold summarizes the stages that are out of view.
func (g grid) fold(r timeline.Run, from, to int) text.Line {
	hits, misses := r.Tally(from, to)
	var parts []text.Line
	if hits > 0 {
		parts = append(parts, text.In(theme.Hit, fmt.Sprintf("◆×%d", hits)))
	}
	switch {
	case misses == 1 && to == r.Stages() && r.Call(to-1, 0).Status != tracer.MemoHit:
		last := r.Call(to-1, 0)
		sign, _, _ := g.callStatus(last)
		// With no name, what follows the first fold would seem to belong to the first column.
		parts = append(parts, sign.with(either(from == 0, text.Truncate(last.Key.String(), wordyColumn), "")))
	case misses > 0:
		parts = append(parts, text.In(theme.Miss, fmt.Sprintf("◇×%d", misses)))
	}
	return joinWith(text.In(theme.Border, "─"), parts)
}

func (g grid) stage(pens []pen, r timeline.Run, stage int, last bool) {
	room := g.column - 2
	if last && r.Status().Cause.Kind != tracer.Return {
		room = max(room, g.width-g.columnOf(stage)-endColumn-1)
	}
	putBelow(pens, g.columnOf(stage), g.calls(r, stage, room))
	if r.Width(stage) == 1 && r.Call(stage, 0).Status == tracer.MemoHit {
		pens[0].role = theme.Hit
	}
}

// putBelow gives each pen its row, so that they all begin in one column.
func putBelow(pens []pen, column int, rows []text.Line) {
	for i, row := range rows {
		pens[i].put(bare(text.Spaces(column-pens[i].column)), row)
	}
}

// calls draws the steps of a stage, a row for each branch.
func (g grid) calls(r timeline.Run, stage, room int) []text.Line {
	branches := r.Width(stage)
	if branches == 1 {
		call := r.Call(stage, 0)
		return []text.Line{g.call(call, call.Key.String() != g.heads[stage-g.from], room)}
	}
	rows := make([]text.Line, min(branches, mostBranches))
	for i := range rows {
		fork, drawn := either(i == 0, "┬─", either(i == len(rows)-1, "╰─", "├─")), g.call(r.Call(stage, i), true, room-2)
		if i == mostBranches-1 && branches > mostBranches {
			drawn = dim(text.Truncate(fmt.Sprintf("… %d more", branches-i), room-2))
		}
		rows[i] = join(text.In(theme.Border, fork), drawn)
	}
	return rows
}

// call draws a step in a lane, with its name if the column has another.
func (g grid) call(call timeline.Call, named bool, room int) text.Line {
	if call.Status == "" {
		return nil
	}
	sign, long, short := g.callStatus(call)
	words := short
	switch {
	case named:
		name := call.Key.String()
		if words = name + " " + short; text.Width(words)+2 > room {
			words = name
		}
	case call.Status == tracer.MemoHit:
		words = either(g.column < wordyColumn, short, long)
	case len(long)+2 <= room:
		words = long
	}
	return g.mark(call.Latest, sign.with(text.Truncate(words, room-2)))
}

// callStatus describes a call, in a long and a short form.
func (g grid) callStatus(call timeline.Call) (mark sign, long, short string) {
	if call.Status == tracer.MemoHit {
		return signs[tracer.MemoHit], "memo hit", "hit"
	}
	if call.Skipped {
		return sign{"×", theme.Dim}, "skipped", "skipped"
	}
	e := g.timeline.Trace().At(call.Latest)
	switch e.Kind {
	case tracer.StepRun:
		if e.Count > 1 {
			return signOf(e), fmt.Sprintf("attempt %d", e.Count), fmt.Sprintf("try %d", e.Count)
		}
		return signOf(e), "running", "runs"
	case tracer.StepFail:
		return signOf(e), fmt.Sprintf("attempt %d failed", max(e.Count, 1)), "fails"
	case tracer.Wait:
		verb := either(e.State == tracer.StateSleep, "sleeps", "waits")
		return signOf(e), strings.TrimSpace(verb + " " + timeline.Duration(e.Value)), "waits"
	case tracer.MemoSave:
		word, long := "saved", "saved"
		if e.Code != "" { // given or cancelled
			word = timeline.Excerpt(string(e.Code), wordyColumn)
			long = word
		} else if e.State == tracer.StateError {
			word, long = "error", "error saved"
		}
		if call.Attempts > 1 {
			long += fmt.Sprintf(" on try %d", call.Attempts)
		}
		return signOf(e), long, word
	}
	return signOf(e), "memo miss", "miss"
}

const exited = " · exited"

// ending describes how a run stopped, in the room that is left if it can.
func (g grid) ending(f timeline.Status, room int) text.Line {
	e, words, mark := f.Cause.Event, "", signOf(f.Cause.Event)
	switch e.Kind {
	case "":
		return nil
	case tracer.Return:
		words = either(e.State == tracer.StateError, "failed", "returned")
	case tracer.Crash:
		words = cmp.Or(timeline.Excerpt(string(e.Code), 20), "crashed")
	case tracer.Stop:
		words = "stopped"
	case tracer.Interrupt:
		if words = timeline.Excerpt(string(e.State), 20); g.timeline.JavaScript() && e.State == tracer.StatePanic {
			words = "throw"
		} else if e.State == tracer.StateChannel {
			mark, words = pausedRun, g.waiting()
		} else if !g.timeline.Knows("interrupt") || g.timeline.Uninterrupted() || e.State == tracer.StatePark && !g.timeline.Knows("park") {
			words = g.waiting()
		}
	case tracer.Parked:
		if g.iterates() {
			mark = pausedRun
		}
		if words = g.parkedWords(g.waiting(), f, room); !f.Exited && g.leaked(f.Cause) && g.timeline.Knows("goroutine", "park") {
			return sign{mark.glyph, theme.Leaked}.with(g.parkedWords("leaked", f, room))
		}
	}
	drawn := mark.with(words)
	if f.Exited && drawn.Width()+text.Width(exited) <= room {
		drawn = join(drawn, dim(exited))
	} else if f.Exited && e.Kind == tracer.Parked {
		drawn = signs[tracer.Exited].with("exited")
	}
	return drawn
}

// A pausedRun has handed a step to the driver, which could resume it. Nothing can resume a parked one.
var pausedRun = sign{"□", theme.Interrupt}

func (s *Set) iterates() bool {
	interrupt := s.timeline.Trace().Header.Interrupt
	return interrupt == "channel" || interrupt == "resume"
}

// waiting returns the word for a run that is blocked, which depends on what blocks it.
func (s *Set) waiting() string {
	switch {
	case s.iterates():
		return "paused"
	case s.timeline.Uninterrupted() || !s.timeline.Knows("park"):
		return "waiting"
	}
	return "parked"
}

// parkedWords puts the goroutine's name, or the number of them, beside a word such as "parked".
func (s *Set) parkedWords(word string, f timeline.Status, room int) string {
	named := fmt.Sprintf("%s g%d", word, f.Cause.Goroutine)
	meaningful := s.timeline.Knows("goroutine") && !s.timeline.Uninterrupted() // to the reader
	switch {
	case f.Cause.Goroutine != 0 && f.Parked > 1:
		return fmt.Sprintf("%d %s", f.Parked, word)
	case f.Cause.Goroutine == 0 || !meaningful || len(named)+2 > room:
		return word
	}
	return named
}

// betweenRuns draws what the outside world did between two runs.
func (g grid) betweenRuns(events timeline.List[timeline.Occurrence]) text.Line {
	const most = 4
	var parts []text.Line
	for e := range events.Last(most) {
		words := "clock +" + timeline.Duration(e.Value)
		switch e.Kind {
		case tracer.Deploy:
			words = "deploy " + timeline.Excerpt(e.Text, 40)
		case tracer.Cancel:
			words = "cancel"
		case tracer.Signal:
			words = "sent " + timeline.KeyOf(e.Event).String() + " " + timeline.Excerpt(e.Value, 24)
		}
		parts = append(parts, g.mark(e.Index, signOf(e.Event).with(words)))
	}
	if len(parts) == 0 {
		return nil
	}
	row := join(bare(text.Spaces(g.label)), joinWith(bare("  "), parts), bare(" "))
	return join(row, text.In(theme.Border, text.Repeat("╌", g.width-row.Width())))
}

// leaked reports whether the goroutine that was seen parked has since been reported as a leak.
func (g grid) leaked(parked timeline.Occurrence) bool {
	i, known := g.timeline.At(parked.Index).GoroutineOf()
	return known && g.Goroutines().At(i).Leaked
}
