package lessons

// Panes lists the views of a trace that a beat may ask for. A test in tui/internal/flow/walk checks that the view draws exactly these.
var Panes = []string{
	"code", "engine", "vars", "stack", "runs", "memo", "world", "goroutines",
	"promises", "holders", "output", "loop", "warnings", "chart", "cost",
}
