package verify

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"reentry/sim"
	"reentry/tracer"
)

// A Finding is one cause of trouble.
type Finding struct {
	Code  tracer.Code
	File  string // that Line is in, from the program's folder; empty for the program's own
	Line  int
	Text  string // what happened, and how to mend it
	Trial Trial  // the smallest that was found to show it

	causes  []string // two findings that share one are the same
	number  int      // of the schedule
	byClock bool
	hangs   bool // it was seen in a process of its own, and takes seconds to show again
}

// Lesson returns the ID of the built-in lesson that teaches it.
func (f Finding) Lesson() string {
	if f.Trial.FromOld {
		return "deploy"
	}
	return cmp.Or(map[tracer.Code]string{
		tracer.CodeRepeatedEffect: "durable", tracer.CodeCrash: "failures", tracer.CodeErrorIdentity: "failures", tracer.CodeRealTime: "waiting", tracer.CodeNestedStep: "ids",
		tracer.CodeSharedID: "parallel", tracer.CodeUnawaitedStep: "parallel", tracer.CodeSwallowed: "panic", tracer.CodeLateStep: "goexit",
	}[f.Code], "determinism")
}

// A sourceLine is a line of the program's own file, or of one that it imports.
type sourceLine struct {
	file   string
	number int
}

func lineOf(e tracer.Event) sourceLine { return sourceLine{e.File, e.Line} }

func (l sourceLine) String() string {
	if l.file == "" {
		return fmt.Sprint(l.number)
	}
	return fmt.Sprint(l.number, " of ", l.file)
}

func (f Finding) at(line sourceLine) Finding {
	f.File, f.Line = line.file, line.number
	return f
}

func (f Finding) sharesCauseWith(other Finding) bool {
	return slices.ContainsFunc(f.causes, func(cause string) bool { return slices.Contains(other.causes, cause) })
}

func lineCause(line sourceLine) string { return fmt.Sprint("line ", line) }

func repeatedEffect(first, again tracer.Event, times int) Finding {
	text := fmt.Sprintf("The effect %q was done %d times. ", first.Text, times)
	switch {
	case first.Step == "":
		text += "It is outside any step, so every replay does it again. Move it into a step, and give it a key."
	case first.Value == "":
		text += fmt.Sprintf("Step %s was executed again before its result was saved, and the effect has no key. "+
			"Give it a key that is the same on every attempt, such as the order's ID.", said(keyOf(first)))
	default:
		text += fmt.Sprintf("Step %s was executed again, and its key went from %q to %q. "+
			"Make the key from the input, or from an earlier step's result.", said(keyOf(first)), brief(first.Value), brief(again.Value))
	}
	return Finding{Code: tracer.CodeRepeatedEffect, Text: text, causes: []string{lineCause(lineOf(first))}}.at(lineOf(first))
}

func (l *life) warned(w tracer.Event) Finding {
	f := Finding{Code: w.Code, File: w.File, Line: w.Line, Text: w.Text, causes: []string{fmt.Sprint(w.Code, " ", lineCause(lineOf(w)))}}
	if f.Line == 0 && len(l.lastRun) > 0 {
		f = f.at(l.lastRun[0].line)
	}
	if w.Code == tracer.CodeNondeterminism {
		f.causes = []string{lineCause(lineOf(w)), cmp.Or(l.cameAfter[lineOf(w)], afterCause(sourceLine{}))}
	}
	return f
}

// diverged is a finding at one of the steps that a run asked for, or after the last.
// The two sides of a branch have different lines, so it is known by the step before too.
func (l *life) diverged(asked []asking, at int, what string) Finding {
	var line, before sourceLine
	if at > 0 {
		line, before = asked[at-1].line, asked[at-1].line
	}
	if at < len(asked) {
		line = asked[at].line
	}
	f := differs(line, what)
	f.causes = append(f.causes, afterCause(before))
	return f
}

func afterCause(line sourceLine) string { return fmt.Sprint("after ", line) }

func differs(line sourceLine, what string) Finding {
	return Finding{Code: tracer.CodeReplayDiffers, Text: what, causes: []string{lineCause(line)}}.at(line)
}

// explained adds the cause of a difference, which was in the function of the step in, if that is not nil.
func (v *verifier) explained(f Finding, l *life, in *call) Finding {
	lost, isLost := v.lostTo(in)
	if !isLost {
		lost, isLost = v.outline.LostToWorkflow()
	}
	switch last := l.trial.Actions[len(l.trial.Actions)-1].Parts()[0]; {
	case isLost:
		f.Text += fmt.Sprintf(" The step on line %s sets the variable %s, and a replay does not call a finished step's function again. "+
			"Return the value from that step, and use what the step returns.", sourceLine{lost.SetBy.File, lost.SetBy.Line}, lost.Name)
	case !l.killed && l.reentered && strings.HasPrefix(last.String(), "advance"):
		f.Text += " Only the clock had moved. Read the time in a step, and use what the step returns."
	default:
		f.Text += " It depends on something that no step returned, such as the clock, a random number, a global or the order " +
			"in which results arrive. Get that value from a step, and use only what the step returns."
	}
	return f
}

func shifted(old, heir, moved *call) Finding {
	return Finding{Code: tracer.CodeReplayDiffers, File: heir.line.file, Line: heir.line.number, causes: []string{"shifted " + old.key.ID}, Text: fmt.Sprintf(
		"After the deploy, this step gets the result that the old code saved for what is now step %s, on line %s. "+
			"A step is known by its ID and its place among those with that ID. Give the step that was added an ID of its own.",
		said(moved.key), moved.line)}
}

func reshaped(c *call, change string) Finding {
	return Finding{Code: tracer.CodeChangedShape, File: c.line.file, Line: c.line.number, causes: []string{string(tracer.CodeChangedShape) + " " + c.key.ID}, Text: fmt.Sprintf(
		"The saved result of step %s no longer fits the code: %s. After the deploy, the workflow went on otherwise than it does by itself. "+
			"Go on reading the old shape until every run that saved it has ended.", said(c.key), change)}
}

func said(key sim.Key) string {
	if key.Repeat == 0 {
		return fmt.Sprintf("%q", brief(key.ID))
	}
	return fmt.Sprintf("%q (#%d)", brief(key.ID), key.Repeat+1)
}

func brief(s string) string {
	const most = 80
	if runes := []rune(s); len(runes) > most {
		return string(runes[:most]) + "…"
	}
	return s
}

// oneForEachCause keeps the first finding of each cause, and drops those that follow from another.
func oneForEachCause(candidates []Finding) (kept []Finding) {
	rank := func(f Finding) int {
		switch {
		case f.Code != tracer.CodeReplayDiffers || f.Trial.FromOld:
			return 0
		case !f.byClock:
			return 1
		}
		return 2
	}
	slices.SortStableFunc(candidates, func(a, b Finding) int {
		return cmp.Or(rank(a)-rank(b), size(a.Trial)-size(b.Trial), a.number-b.number)
	})
	known := map[string]bool{}
	for _, f := range candidates {
		isNew := !slices.ContainsFunc(f.causes, func(cause string) bool { return known[cause] })
		for _, cause := range f.causes {
			known[cause] = true
		}
		// Once a replay has gone astray, what it does next depends on where it was stopped.
		astray := slices.ContainsFunc(kept, func(k Finding) bool {
			return slices.Contains([]tracer.Code{tracer.CodeReplayDiffers, tracer.CodeNondeterminism, tracer.CodeSharedID}, k.Code) && !k.Trial.FromOld
		})
		if isNew && (rank(f) != 1 || !astray) {
			kept = append(kept, f)
		}
	}
	// A race that is made by hand leaves its loser behind, too.
	if slices.ContainsFunc(kept, func(f Finding) bool { return f.Code == tracer.CodeNondeterminism || f.Code == tracer.CodeReplayDiffers }) {
		kept = slices.DeleteFunc(kept, func(f Finding) bool {
			return f.Code == tracer.CodeUnawaitedStep && strings.Contains(f.Text, "sim.Select")
		})
	}
	if slices.ContainsFunc(kept, func(f Finding) bool { return f.Code == tracer.CodeUnawaitedStep }) { // nothing handles such a step's failure
		kept = slices.DeleteFunc(kept, func(f Finding) bool { return f.Code == tracer.CodeCrash })
	}
	slices.SortStableFunc(kept, func(a, b Finding) int { return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line) })
	return kept
}

func size(t Trial) (parts int) {
	for _, a := range t.Actions {
		parts += len(a.Parts())
	}
	return parts
}
