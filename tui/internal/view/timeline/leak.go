package timeline

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"reentry/tracer"
)

// ForAuthor returns the timeline as it is told to someone who wrote the workflow.
// The goroutines that an interrupt parks are then its price and no warning, and
// a leak is only of the others. The trace is not changed.
func (t *Timeline) ForAuthor() *Timeline {
	own := *t
	own.isOwn, own.retold, own.leaks = true, maps.Clone(t.retold), nil
	for _, at := range t.leaks {
		e := t.trace.At(int(at))
		held, strays := t.At(int(at)).left()
		price := held
		if held >= crowded {
			price = e.Count - len(strays)
		}
		switch {
		case price <= 0:
			own.leaks = append(own.leaks, at)
			continue
		case price >= e.Count:
			e.Kind, e.Text = ExpectedLeak, t.priceOf(price)
		default:
			own.leaks = append(own.leaks, at)
			e.Line = 0
			if len(strays) > 0 {
				e.Line = strays[0].Line
			}
			e.Text = leakOf(e.Count-price, strays) + " The interrupt parks " + Number(price) + " more, which is its price."
		}
		own.retold[at] = e
	}
	isPrice := func(at int32) bool { return own.retold[at].Kind == ExpectedLeak }
	own.problems = slices.DeleteFunc(slices.Clone(t.problems), isPrice)
	own.byKind = maps.Clone(t.byKind)
	own.byKind[tracer.Warning] = slices.DeleteFunc(slices.Clone(t.byKind[tracer.Warning]), isPrice)
	own.byKind[ExpectedLeak] = slices.DeleteFunc(slices.Clone(t.leaks), func(at int32) bool { return !isPrice(at) })
	maps.DeleteFunc(own.byKind, func(_ tracer.Kind, m moments) bool { return len(m) == 0 })
	return &own
}

// From this many parked goroutines on, a trace may count more than it reports one
// by one. Below it, those that it does not report are busy, and so not held.
const crowded = 1000

// ExpectedLeak is the kind that a leak warning has in [Timeline.ForAuthor], if the
// interrupt parked every goroutine that is left. No trace has it.
const ExpectedLeak tracer.Kind = "price"

// left sorts the goroutines that are still parked into those that an interrupt
// holds, and the strays.
func (s State) left() (held int, strays []Goroutine) {
	goroutines := s.Goroutines()
	for i := range goroutines.Len() {
		switch g := goroutines.At(i); {
		case g.Parked && s.t.holds(g):
			held++
		case g.Parked:
			strays = append(strays, g)
		}
	}
	return held, strays
}

// holds reports whether an interrupt is why a goroutine waits: it is at a step
// that has no answer, or it waits for branches that are.
func (t *Timeline) holds(g Goroutine) bool {
	if g.Run < 0 || g.Run >= len(t.runs) {
		return false
	}
	r := &t.runs[g.Run]
	return r.atStep(g.ID, g.Line) || r.forked && (g.ID == r.root || g.State == "sync.WaitGroup.Wait")
}

func (r *run) atStep(goroutine, line int) bool {
	missedOn, missed := r.missedOn[goroutine]
	return missed && missedOn == line
}

func (t *Timeline) priceOf(goroutines int) string {
	name, remedy := Excerpt(t.trace.Header.Interrupt, valueWidth), "--db gives each run a process, which leaves none."
	if !slices.ContainsFunc(t.runs, func(r run) bool { return r.forked }) {
		remedy = "The goexit interrupt leaves none."
	}
	return fmt.Sprintf("The price of interrupting by %s is %s left parked, which is no mistake in this code. %s",
		name, Plural(goroutines, "goroutine"), remedy)
}

func leakOf(count int, strays []Goroutine) string {
	const mostLines = 4
	seen := map[int]bool{}
	for _, g := range strays {
		seen[g.Line] = true
	}
	delete(seen, 0)
	var lines []string
	for _, line := range slices.Sorted(maps.Keys(seen))[:min(len(seen), mostLines)] {
		lines = append(lines, fmt.Sprint(", at line ", line))
	}
	return fmt.Sprintf("This code leaves %s%s. Go never collects a goroutine; give each a way to end, and wait for it.",
		Plural(count, "goroutine"), strings.Join(lines, ""))
}

// Told returns the timeline as [Timeline.ForAuthor] does. Early, it is silent on what the
// collection found and on the interrupt's price, which the learner is yet to predict.
func (t *Timeline) ForLearner(early bool) *Timeline {
	if !early {
		return t.ForAuthor()
	}
	ownLeak := len(t.ForAuthor().leaks) > 0
	return New(without(t.recorded, func(e tracer.Event) bool {
		found := slices.Contains([]tracer.Kind{tracer.GC, tracer.Finalized, tracer.Held, tracer.HeapSkipped}, e.Kind)
		return found || e.Kind == tracer.Warning && e.Code == tracer.CodeLeak && !ownLeak
	})).ForAuthor()
}
