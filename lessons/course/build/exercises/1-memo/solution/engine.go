package engine

func Engine(workflow func(Step), host Host) {
	workflow(func(id string, fn func() int) int {
		if saved, ok := host.Load(id); ok {
			return saved
		}
		value := fn()
		host.Save(id, value)
		return value
	})
}

// The trial calls Engine with these.
type Step = func(id string, fn func() int) int

type Host = interface {
	Load(key string) (value int, found bool)
	Save(key string, value int)
	// Settle returns when every other
	// goroutine is blocked or has ended.
	Settle()
}
