package timeline

import (
	"fmt"
	"os"
	"strings"

	"reentry/tracer"
)

// The most cells that a sentence gives to a value, and to a message.
const valueWidth, messageWidth = 60, 600

// Sentence explains the event in one safe line.
func (s State) Sentence() string {
	template := s.template()
	switch e := s.Event; {
	case e.Kind == tracer.Enter && e.Process != 0 && s.t.Knows("process"):
		template += " It is in process $process."
	case e.Kind == tracer.GC && e.Count <= 1 && s.t.JavaScript() && s.t.Knows("collector"):
		template += " This is $collector."
	}
	return os.Expand(template, s.placeholder)
}

// placeholder returns the safe text for a $name in a template. A capitalized name gives capitalized text.
func (s State) placeholder(name string) string {
	e := s.Event
	switch name {
	case "Run":
		return Capital(s.placeholder("run"))
	case "run":
		return either(s.inRun(), fmt.Sprint("run ", e.Run), "the program")
	case "Goroutine":
		return either(s.inRun(), fmt.Sprintf("Goroutine %d of run %d", e.Goroutine, e.Run), fmt.Sprint("Goroutine ", e.Goroutine))
	case "step":
		return `"` + KeyOf(e).String() + `"`
	case "function":
		return `"` + Excerpt(e.Function, valueWidth) + `"`
	case "event":
		return `"` + Excerpt(e.Awaited(), valueWidth) + `"`
	case "effect":
		return s.effect().Name()
	case "line":
		return either(e.Line > 0, LineIn(e.File, e.Line), "an unknown line")
	case "name":
		return Excerpt(e.Text, valueWidth)
	case "text":
		return Excerpt(e.Text, messageWidth)
	case "error":
		return strings.TrimSuffix(Excerpt(e.Text, messageWidth), ".")
	case "value":
		return strings.TrimSuffix(Excerpt(e.Value, valueWidth), ".")
	case "state":
		return Excerpt(string(e.State), valueWidth)
	case "duration":
		return Duration(e.Value)
	case "result":
		return s.result()
	case "count":
		return Number(max(e.Count, 1))
	case "process":
		return fmt.Sprint(e.Process)
	case "times":
		return Number(s.effect().Times)
	case "saved":
		return Plural(s.Memo().Len(), "step")
	case "finalized":
		return Number(s.Count(tracer.Finalized))
	case "promises":
		return Number(s.Promises() - s.PromisesGone())
	case "path":
		return PathOf(e)
	case "collector":
		return s.t.CollectorInFull()
	case "changes":
		return s.changes()
	case "Headline":
		return Headline(e)
	}
	panic("timeline: a template has the unknown placeholder $" + name)
}

func either(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}

// isProgram reports whether the trace is of a plain program, and not of a workflow.
func (s State) isProgram() bool { return s.t.trace.Header.Interrupt == "" }

func (s State) inRun() bool { return !s.isProgram() && s.Event.Run >= 0 }

func (s State) effect() Effect { return s.Ledger().At(s.Ledger().Len() - 1) }

// result describes what the event's step returned.
func (s State) result() string {
	saved := s.Event
	if saved.Kind == tracer.MemoHit {
		i, known := s.InMemo(KeyOf(saved))
		if !known {
			return "its saved result"
		}
		saved = s.Memo().At(i).Saved.Event
	}
	switch {
	case saved.State == tracer.StateError:
		return `the error "` + Excerpt(saved.Text, valueWidth) + `"`
	case saved.Code == tracer.CodeTimeout:
		return "null (timed out)"
	case saved.Value == "":
		return "an empty result"
	}
	return Excerpt(saved.Value, valueWidth)
}

// changes lists the first few variables that the previous statement set.
func (s State) changes() string {
	const most = 3
	var changes []string
	for _, v := range s.t.scope(int32(s.Count(tracer.Line) - 1)).Variables {
		if (v.New || v.Changed) && len(changes) < most {
			changes = append(changes, Excerpt(v.Name, valueWidth)+" = "+Excerpt(v.Value, valueWidth))
		}
	}
	return strings.Join(changes, ", ")
}

var problemWords = map[tracer.Kind]string{tracer.Warning: "Warning", tracer.Crash: "Crash", tracer.Stop: "Stopped"}

// Headline returns a safe label for a warning, a crash or a stop, with its code and line.
func Headline(e tracer.Event) string {
	label := problemWords[e.Kind]
	if e.Code != "" {
		label = fmt.Sprintf("%s (%s)", label, Excerpt(string(e.Code), valueWidth))
	}
	return either(e.Line > 0, label+" on "+LineIn(e.File, e.Line), label)
}
