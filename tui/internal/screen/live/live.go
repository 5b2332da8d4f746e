// Package live offers what a learner can do to a workflow: change its interrupt, crash
// it, fail a step, move its clock or answer its wait. It only shows menus. The screen
// below receives a [walk.Action] or an [InterruptMsg], and makes the change.
package live

import (
	"regexp"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"reentry/lessons"
	"reentry/sim/lab"
	"reentry/tracer"
	"reentry/tui/internal/flow/walk"
	"reentry/tui/internal/screen"
)

// Key opens a [Menu].
var Key = screen.Bind("a", "act on it: crash, fail, wait", "a")

// Menu returns the menu of actions that are possible at the end of t. The examples show the
// shape of its events, and the other executions may have reached later steps.
func Menu(t *tracer.Trace, examples []lessons.Action, others ...*tracer.Trace) screen.Screen {
	const title = "Act on the workflow"
	if t.Header.Interrupt == "" {
		return screen.Notice(title, "This is a plain program and not a workflow, so it has no step to crash or to fail.")
	}
	var items []screen.Item
	cancel := screen.Item{Label: "Cancel it", Detail: "ask it to stop and clean up", Answer: walk.Action{Text: "cancel"}}
	switch t.Summary.Outcome {
	case tracer.Crashed:
		items = []screen.Item{{Label: "Invoke it again", Detail: "with the memo as it is", Answer: walk.Action{Text: "run"}}, cancel}
	case tracer.Waiting:
		items = append(waitItems(t, examples), cancel)
	}
	if steps := stepsOf(t, others); len(steps) > 0 {
		items = append(items,
			screen.Item{Label: "Crash it…", Detail: "kill its process at a step", Answer: func() screen.Screen { return crashMenu(steps) }},
			screen.Item{Label: "Fail a step…", Detail: "once, or every time", Answer: func() screen.Screen { return failMenu(steps) }})
	}
	return screen.NewMenu(title, append(items,
		screen.Item{Label: "Start again", Detail: "with an empty memo", Answer: walk.Action{Text: "run", Restart: true}},
		screen.Item{Label: "Type an action…", Answer: func() screen.Screen { return prompt("Type an action", lab.ActionSyntax, "") }}))
}

// prompt asks for the rest of an action that begins with prefix.
func prompt(title, hint, prefix string) screen.Screen {
	return screen.NewPrompt(title, hint, func(typed string) (tea.Msg, error) {
		action, err := lab.ParseAction(prefix + typed)
		return walk.Action{Text: action.String()}, err
	})
}

// InterruptKey opens an [InterruptMenu].
var InterruptKey = screen.Bind("i", "another interrupt", "i")

// An InterruptMsg is a choice from an [InterruptMenu].
type InterruptMsg struct{ Name string }

// meanings apply to both Go and JavaScript.
var meanings = map[string]string{
	"panic":   "throws, and a handler can swallow it",
	"channel": "the driver stops asking for more",
	"park":    "waits on a promise that never settles",
	"goexit":  "ends the goroutine, running its defers",
	"guarded": "panics, then refuses further steps",
	"select":  "blocks on select {}",
	"resume":  "the driver asks again: no replay",
}

// InterruptMenu asks under which interrupt to run a workflow again.
func InterruptMenu(names []string, current string) screen.Screen {
	const title = "Choose an interrupt"
	if len(names) == 0 {
		return screen.Notice(title, "This is a plain program and not a workflow, so nothing interrupts it.")
	}
	items := make([]screen.Item, len(names))
	for i, name := range names {
		items[i] = screen.Item{Label: name, Detail: meanings[name], Current: name == current, Answer: InterruptMsg{name}}
	}
	return screen.NewMenu(title, items)
}

// A step is a possible target of an action.
type step struct {
	id    string
	ahead bool // the workflow shown has not saved it yet, and can still reach it
}

// mostSteps keeps a menu short. Any other step can be typed.
const mostSteps = 100

func stepsOf(t *tracer.Trace, others []*tracer.Trace) []step {
	var steps []step
	index := map[string]int{}
	for _, trace := range slices.Concat([]*tracer.Trace{t}, others) {
		for _, e := range trace.All() {
			i, known := index[e.Step]
			switch {
			case !known && e.Kind == tracer.StepRun && len(steps) < mostSteps:
				index[e.Step] = len(steps)
				steps = append(steps, step{e.Step, t.Summary.Outcome == tracer.Crashed || t.Summary.Outcome == tracer.Waiting})
			case known && e.Kind == tracer.MemoSave && trace == t:
				steps[i].ahead = false
			}
		}
	}
	return steps
}

func (s step) item(label, detail, action string) screen.Item {
	if !s.ahead {
		detail += ", in a new execution"
	}
	return screen.Item{Label: label, Detail: detail, Answer: walk.Action{Text: action, Restart: !s.ahead}}
}

func crashMenu(steps []step) screen.Screen {
	var items []screen.Item
	for _, s := range steps {
		items = append(items,
			s.item("before "+s.id, "it has not run", "crash before "+lab.Word(s.id)),
			s.item("between "+s.id+" and its save", "done but not saved", "crash between "+lab.Word(s.id)),
			s.item("after "+s.id, "it is saved", "crash after "+lab.Word(s.id)))
	}
	return screen.NewMenu("Kill the process", items)
}

func failMenu(steps []step) screen.Screen {
	var items []screen.Item
	for _, s := range steps {
		items = append(items,
			s.item(s.id+" once", "its first attempt", "fail "+lab.Word(s.id)+" 1"),
			s.item(s.id+" always", "every attempt", "fail "+lab.Word(s.id)))
	}
	return screen.NewMenu("Fail a step", items)
}

// A wait is a sleep or an outside event that a workflow still waits for.
type wait struct {
	name   string
	repeat int
	event  string        // its name, or empty for a sleep
	left   time.Duration // zero if it has no end
}

func waitsOf(t *tracer.Trace) []wait {
	var waits []wait
	for _, e := range t.All() {
		same := func(w wait) bool { return w.name == e.Step && w.repeat == e.Repeat }
		switch e.Kind {
		case tracer.Enter:
			waits = nil // each run says again what it waits for
		case tracer.Wait:
			w := wait{name: e.Step, repeat: e.Repeat, left: span(e)}
			if e.State == tracer.StateEvent {
				w.event = e.Awaited()
			}
			waits = append(slices.DeleteFunc(waits, same), w)
		case tracer.Woke:
			waits = slices.DeleteFunc(waits, same)
		case tracer.Clock:
			for i := range waits {
				waits[i].left = max(waits[i].left-span(e), 0)
			}
		}
	}
	return waits
}

// span returns the length of a wait or of a move of the clock, or zero if it has none.
func span(e tracer.Event) time.Duration {
	d, _ := time.ParseDuration(e.Value)
	return d
}

func waitItems(t *tracer.Trace, examples []lessons.Action) []screen.Item {
	var items []screen.Item
	offer := func(label, action string) {
		items = append(items, screen.Item{Label: label, Detail: action, Answer: walk.Action{Text: action}})
	}
	for _, w := range waitsOf(t) {
		end := "Let " + w.name + " end"
		if send := "send " + lab.Word(w.event) + " "; w.event != "" {
			if yes, no, ok := answers(send, examples); ok {
				offer("Approve", yes)
				offer("Reject", no)
			}
			items = append(items, screen.Item{Label: "Send " + w.event + "…", Detail: "with a value of your own", Answer: func() screen.Screen {
				return prompt("Send "+w.event, `Its value, as JSON: true, 42, "text" or {"key": "value"}`, send)
			}})
			end = "Let " + w.name + " time out"
		}
		if w.left > 0 {
			offer(end, "advance "+formatDuration(w.left))
		}
	}
	offer("Move the clock an hour", "advance 1h")
	offer("Move the clock a day", "advance 1d")
	return append(items, screen.Item{Label: "Let time pass…", Detail: "through each wake-up", Answer: func() screen.Screen {
		return prompt("Let time pass", "How long: 90m, 72h or 3d", "pass ")
	}})
}

var boolean = regexp.MustCompile(`\b(true|false)\b`)

// answers returns the actions that say yes and no to an event. A trace does not
// hold the event's type, so it takes the shape that a lesson sends, or else a bool.
func answers(send string, examples []lessons.Action) (yes, no string, ok bool) {
	value := "true"
	for _, example := range examples {
		if rest, found := strings.CutPrefix(example.Text, send); found {
			value = rest
			break
		}
	}
	ok = len(boolean.FindAllString(value, 2)) == 1
	return send + boolean.ReplaceAllString(value, "true"), send + boolean.ReplaceAllString(value, "false"), ok
}

// formatDuration omits the zero minutes and seconds of whole hours.
func formatDuration(d time.Duration) string {
	if d%time.Hour == 0 {
		return strings.TrimSuffix(d.String(), "0m0s")
	}
	return d.String()
}
