package sim

// An Interrupt is a way to stop a run at a new step.
type Interrupt string

// The interrupts.
const (
	// Panic executes the step, saves it, and panics. A recover in the workflow
	// swallows that, and a panic on any other goroutine kills the process.
	Panic Interrupt = "panic"
	// Guarded is Panic, but a run that swallowed it can execute no more steps,
	// and its return does not count.
	Guarded Interrupt = "guarded"
	// Channel has the workflow hand over each new step. The driver takes one,
	// and does not ask again.
	Channel Interrupt = "channel"
	// Park blocks on a promise that is never resolved. All the steps that a run
	// finds are executed at the same time.
	Park Interrupt = "park"
	// Goexit executes the step, saves it, and calls [runtime.Goexit].
	Goexit Interrupt = "goexit"
)

var interrupters = map[Interrupt]func(*Context) interrupter{
	Panic: newPanicking, Guarded: newGuarded, Goexit: newExiting, Channel: newYielding, Park: newParking,
	// Two variations, which lessons use to make a point.
	"resume": newResuming, "select": newSelecting,
	// What a replay is compared with.
	"none": newStraight,
}

// An interrupter stops one run.
type interrupter interface {
	// stop is called on the workflow's goroutine, with steps that the memo lacks.
	// It returns only if one of them has finished or panicked.
	stop([]*task, promises)
	// drive is called on the driver's. It sees the run through, and reports
	// whether the workflow is finished: it returned, and no part was cut short.
	drive() (finished bool)
	// abandon stops a goroutine that comes to a step after that. It does not return.
	abandon()

	// The rest are called under the lock, for an interrupt that the workflow can outlive.
	admit(*task) error
	returning()
	unwoundRoot() bool
}

// blocking is what the interrupts that leave a goroutine blocked have in common:
// no code of the workflow's runs after them, so there is nothing to look out for.
type blocking struct{ ctx *Context }

func (blocking) abandon()          { select {} }
func (blocking) admit(*task) error { return nil }
func (blocking) returning()        {}
func (blocking) unwoundRoot() bool { return false }
