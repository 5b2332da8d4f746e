package live

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"reentry/lessons"
	"reentry/sim/lab"
	"reentry/tracer"
	"reentry/tui/internal/screen"
)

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
		items = append(items, screen.Item{Label: label, Detail: action, Answer: ActionMsg{Text: action}})
	}
	for _, w := range waitsOf(t) {
		end := "Let " + w.name + " end"
		if send := "send " + lab.Word(w.event) + " "; w.event != "" {
			if yes, no, ok := answers(send, examples); ok {
				offer("Approve", yes)
				offer("Reject", no)
			}
			items = append(items, screen.Item{Label: "Send " + w.event + "…", Detail: "with a value of your own", Open: func() screen.Screen {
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
	items = append(items, screen.Item{Label: "Let time pass…", Detail: "through each wake-up", Open: func() screen.Screen {
		return prompt("Let time pass", "How long: 90m, 72h or 3d", "pass ")
	}})
	return items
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
