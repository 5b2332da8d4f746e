package sim

// An Interrupt is a way to stop a run at a new step.
type Interrupt string

// The interrupts.
const (
	// Panic executes the step, saves it, and panics. A recover in the workflow
	// swallows that, and a panic on any other goroutine kills the process.
	Panic Interrupt = "panic"
	// Guarded is like Panic, but a run that swallowed the panic can't execute
	// more steps, and its return is ignored.
	Guarded Interrupt = "guarded"
	// Channel makes the workflow send each new step to the driver, which
	// receives one and never resumes the run.
	Channel Interrupt = "channel"
	// Park blocks on a promise that is never resolved. All the steps that a run
	// finds are executed at the same time.
	Park Interrupt = "park"
	// Goexit executes the step, saves it, and calls [runtime.Goexit].
	Goexit Interrupt = "goexit"
)

// interrupters has a constructor for each interrupt.
var interrupters = map[Interrupt]func(*Context) interrupter{
	Panic:   func(ctx *Context) interrupter { return &panicking{unwinding{ctx: ctx}} },
	Guarded: func(ctx *Context) interrupter { return &guarded{panicking{unwinding{ctx: ctx}}} },
	Goexit:  func(ctx *Context) interrupter { return &exiting{unwinding{ctx: ctx}} },
	Channel: func(ctx *Context) interrupter { return &yielding{blocking{ctx}, make(chan *handover)} },
	Park:    func(ctx *Context) interrupter { return &parking{blocking{ctx}, nil} },
	// Two variations that lessons use.
	"resume": func(ctx *Context) interrupter { return &resuming{yielding{blocking{ctx}, make(chan *handover)}} },
	"select": func(ctx *Context) interrupter { return &selecting{parking{blocking{ctx}, nil}} },
	// The uninterrupted execution that verify compares a replay with.
	"none": func(ctx *Context) interrupter { return &straight{blocking{ctx}, nil} },
}

// An interrupter stops one run.
type interrupter interface {
	// stop runs on the workflow's goroutine, without the lock, for steps that aren't in the memo.
	// It returns only if one of them has finished or panicked.
	stop([]*task, promises)
	// drive runs on the driver's goroutine, with the lock, until the run is over. It reports
	// whether the workflow is finished: it returned, and no branch was interrupted.
	drive() (finished bool)
	// abandon stops a goroutine that reaches a step after the run is over. It never returns.
	abandon()
}

// blocking is the shared part of the interrupts that leave a goroutine blocked.
type blocking struct{ ctx *Context }

func (blocking) abandon() { select {} }
