package stepper

import "reentry/tui/internal/screen"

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
