package timeline

import (
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"time"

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
	return os.Expand(template, func(name string) string { return placeholders[name](s) })
}

// placeholders has the safe text for each $name in a template.
var placeholders = map[string]func(State) string{
	"run":       State.runName,
	"Run":       func(s State) string { return Capital(s.runName()) },
	"Goroutine": State.goroutineName,
	"step":      func(s State) string { return `"` + KeyOf(s.Event).String() + `"` },
	"function":  func(s State) string { return `"` + Excerpt(s.Event.Function, valueWidth) + `"` },
	"event":     func(s State) string { return `"` + Excerpt(s.Event.Awaited(), valueWidth) + `"` },
	"effect":    func(s State) string { return s.effect().Name() },
	"call":      func(s State) string { return `"` + Excerpt(s.Event.Text, 2*valueWidth) + `"` },
	"world":     func(s State) string { return either(s.effect().Mock.Kind != "", "mock world", "outside world") },
	"line": func(s State) string {
		return either(s.Event.Line > 0, LineIn(s.Event.File, s.Event.Line), "an unknown line")
	},
	"name":      func(s State) string { return Excerpt(s.Event.Text, valueWidth) },
	"text":      func(s State) string { return Excerpt(s.Event.Text, messageWidth) },
	"error":     func(s State) string { return strings.TrimSuffix(Excerpt(s.Event.Text, messageWidth), ".") },
	"value":     func(s State) string { return strings.TrimSuffix(Excerpt(s.Event.Value, valueWidth), ".") },
	"state":     func(s State) string { return Excerpt(string(s.Event.State), valueWidth) },
	"duration":  func(s State) string { return Duration(s.Event.Value) },
	"result":    State.result,
	"count":     func(s State) string { return Number(max(s.Event.Count, 1)) },
	"process":   func(s State) string { return fmt.Sprint(s.Event.Process) },
	"times":     func(s State) string { return Number(s.effect().Times) },
	"saved":     func(s State) string { return Plural(s.Memo().Len(), "step") },
	"finalized": func(s State) string { return Number(s.Count(tracer.Finalized)) },
	"promises":  func(s State) string { return Number(s.Promises() - s.PromisesGone()) },
	"path":      func(s State) string { return PathOf(s.Event) },
	"collector": func(s State) string { return s.t.CollectorInFull() },
	"changes":   State.changes,
	"Headline":  func(s State) string { return Headline(s.Event) },
}

func (s State) runName() string {
	return either(s.inRun(), fmt.Sprint("run ", s.Event.Run), "the program")
}

func (s State) goroutineName() string {
	return fmt.Sprintf(either(s.inRun(), "Goroutine %d of run %d", "Goroutine %[1]d"), s.Event.Goroutine, s.Event.Run)
}

func either[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}

// isProgram reports whether the trace is of a plain program, and not of a workflow.
func (s State) isProgram() bool { return s.t.trace.Header.Interrupt == "" }

func (s State) inRun() bool { return !s.isProgram() && s.Event.Run >= 0 }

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
	for _, v := range s.ownScope().Variables {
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

// Number formats a count with commas between the thousands.
func Number(n int) string {
	digits := strconv.Itoa(n)
	for i := len(digits) - 3; i > 0 && digits[i-1] != '-'; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

// Plural writes a count of a noun whose plural takes an s.
func Plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return Number(n) + " " + noun + "s"
}

// Capital capitalizes text that begins with an ASCII letter.
func Capital(ascii string) string { return strings.ToUpper(ascii[:1]) + ascii[1:] }

// Duration shortens a duration as Go writes it, such as 72h0m0s to 3 days. Any
// other text is only made safe.
func Duration(written string) string {
	const day = 24 * time.Hour
	d, err := time.ParseDuration(written)
	if d >= time.Minute {
		d = d.Round(time.Second)
	}
	switch {
	case err != nil:
		return Excerpt(written, valueWidth)
	case d >= 2*day && d%day == 0:
		return Plural(int(d/day), "day")
	}
	return zeroUnits.ReplaceAllString(d.String(), "$1$2")
}

var zeroUnits = regexp.MustCompile(`(h)0m0s$|(m)0s$`)
