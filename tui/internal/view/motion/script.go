// Package motion plays the events between two places in a trace. It has no clock and no
// interface: a [Script] says what to show when, and [Frame.Draw] draws a move over any
// picture of the panes. The panes say where a move starts and ends, with a [text.Anchor].
package motion

import (
	"maps"
	"slices"
	"time"

	"reentry/tracer"
	"reentry/tui/internal/view/pane"
	"reentry/tui/internal/view/timeline"
)

// The time limits for going to the next beat and to the next event, and the time between frames.
const (
	BeatTime  = 2 * time.Second
	EventTime = 450 * time.Millisecond
	FrameTime = time.Second / 30
)

const (
	mostMoves, mostStills = 5, 18 // any more would be too quick to recognize
	moveWeight            = 8     // a move lasts as long as this many stills
	longestStill          = 100 * time.Millisecond
)

// A Step shows one event for a time, with its move unless that is nil.
type Step struct {
	Event int
	Lasts time.Duration
	Move  *Move
}

// A Script is steps in the order of their events.
type Script []Step

// Between returns the script that goes forward from one event to another within a time limit.
// It skips events evenly if there are too many, and never shows one after to. Only
// the moves that the panes can show get time of their own.
func Between(t *timeline.Timeline, panes []pane.Name, from, to int, limit time.Duration) Script {
	shown := map[int]*Move{}
	for _, event := range spread(from+1, to-from-1, mostStills) {
		shown[event] = nil
	}
	maps.Copy(shown, chooseMoves(t, panes, from, to))
	var script Script
	var weight time.Duration
	for _, event := range slices.Sorted(maps.Keys(shown)) {
		step := Step{event, 1, shown[event]}
		if step.Move != nil {
			step.Lasts = moveWeight
		}
		script, weight = append(script, step), weight+step.Lasts
	}
	for i := range script {
		script[i].Lasts *= min(limit/weight, longestStill)
	}
	return script
}

// chooseMoves returns moves by their events. The most frequent kinds are thinned
// out first, so that a thousand memo hits don't hide the one re-entry.
func chooseMoves(t *timeline.Timeline, panes []pane.Name, from, to int) map[int]*Move {
	var kinds []tracer.Kind
	if slices.Contains(panes, pane.Promises) {
		kinds = append(kinds, tracer.Finalized)
	}
	if slices.Contains(panes, pane.Code) {
		kinds = append(kinds, tracer.Parked, tracer.MemoHit, tracer.Enter)
	}
	start, end := t.At(from), t.At(to)
	found, total := make([][]int, len(kinds)), 0
	for i, kind := range kinds {
		for _, n := range spread(start.Count(kind), end.Count(kind)-start.Count(kind), mostMoves) {
			if event := end.Events(kind).At(n).Index; MoveAt(t.At(event)) != nil {
				found[i], total = append(found[i], event), total+1
			}
		}
	}
	quotas := make([]int, len(kinds))
	for i := range kinds {
		quotas[i] = len(found[i])
	}
	for ; total > mostMoves; total-- {
		quotas[slices.Index(quotas, slices.Max(quotas))]--
	}
	moves := map[int]*Move{}
	for i, events := range found {
		for _, n := range spread(0, len(events), quotas[i]) {
			moves[events[n]] = MoveAt(t.At(events[n]))
		}
	}
	return moves
}

// spread picks at most most of the count numbers from first on, evenly, ending with the last.
func spread(first, count, most int) (picked []int) {
	n := min(count, most)
	for i := range n {
		picked = append(picked, first+(i+1)*count/n-1)
	}
	return picked
}

// A Frame is a moment in a step.
type Frame struct {
	Step
	Progress float64 // from 0 to 1
}

// Still returns the frame that shows an event at rest.
func Still(event int) Frame { return Frame{Step: Step{Event: event}} }

// At returns the frame to show some time after the start, unless the script is over by then.
func (s Script) At(elapsed time.Duration) (Frame, bool) {
	for _, step := range s {
		if elapsed < step.Lasts {
			return Frame{step, float64(elapsed) / float64(step.Lasts)}, true
		}
		elapsed -= step.Lasts
	}
	return Frame{}, false
}
