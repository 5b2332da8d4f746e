package engine

func Engine(workflow func(Step), host Host) {
	for !enter(workflow, host) {
	}
}

// enter makes one run, and reports whether
// the workflow returned.
func enter(workflow func(Step), host Host) bool {
	// TODO: stop without a panic.
	defer func() {
		if r := recover(); r != nil && r != stop {
			panic(r)
		}
	}()
	workflow(func(id string, fn func() int) int {
		if saved, ok := host.Load(id); ok {
			return saved
		}
		host.Save(id, fn())
		panic(stop)
	})
	return true
}

const stop = "interrupt"

// The trial calls Engine with these.
type Step = func(id string, fn func() int) int

type Host = interface {
	Load(key string) (value int, found bool)
	Save(key string, value int)
	// Settle returns when every other
	// goroutine is blocked or has ended.
	Settle()
}
