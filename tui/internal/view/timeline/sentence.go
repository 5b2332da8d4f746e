package timeline

import (
	"cmp"
	"fmt"
	"strings"

	"reentry/tracer"
)

// The most cells that a sentence gives to a value, and to a message.
const valueWidth, messageWidth = 60, 600

// Sentence says in one safe line what the event means.
func (s State) Sentence() string {
	if s.Index < 0 {
		return "Nothing has run yet."
	}
	e := s.Event
	switch e.Kind {
	case tracer.Enter:
		return s.entering()
	case tracer.MemoHit, tracer.MemoMiss, tracer.StepRun, tracer.StepFail, tracer.MemoSave, tracer.MemoLoad:
		return s.stepping()
	case tracer.Overruled:
		return fmt.Sprintf("Step %s came to %s, but gives what it gave in the run that this one follows.", s.step(), result(e))
	case tracer.Request:
		return fmt.Sprintf("The request %s is not sent, and gets an empty success.", Excerpt(e.Text, messageWidth))
	case tracer.Blocked:
		return blocking(e)
	case tracer.Interrupt:
		return s.interrupting()
	case tracer.Resume:
		if s.straight() {
			return fmt.Sprintf("%s goes on from %s, with no replay.", Capital(s.who()), s.step())
		}
		return fmt.Sprintf("The driver asks again, and %s goes on from where it stopped, with no replay.", s.who())
	case tracer.Return:
		return s.returning()
	case tracer.Parked:
		if e.Goroutine == 0 {
			return fmt.Sprintf("%s is suspended at the %s%s.", Capital(s.who()), Excerpt(string(e.State), valueWidth), onLine(e))
		}
		return fmt.Sprintf("%s is parked%s. The runtime says: %s.", s.goroutine(), onLine(e), Excerpt(string(e.State), valueWidth))
	case tracer.Exited:
		return s.goroutine() + " has exited."
	case tracer.Print:
		return fmt.Sprintf("%s prints: %s", Capital(s.who()), Excerpt(e.Text, messageWidth))
	case tracer.GC, tracer.Finalized:
		return s.collecting()
	case tracer.Held:
		return fmt.Sprintf("The promise that %s made for %s is still held: %s.", s.who(), s.step(), PathOf(e))
	case tracer.HeapSkipped:
		return fmt.Sprintf("What holds %s of the promises is not told: %s.", Number(e.Count), Excerpt(e.Text, messageWidth))
	case tracer.TaskQueued, tracer.TaskRun, tracer.TaskDrop:
		return s.looping()
	case tracer.Effect, tracer.EffectLoad:
		return s.affecting()
	case tracer.Line:
		return s.stating()
	case tracer.Defer, tracer.Recover:
		return s.unwinding()
	case tracer.Note:
		return Excerpt(e.Text, messageWidth)
	case ExpectedLeak:
		return e.Text
	case tracer.Warning, tracer.Crash, tracer.Stop:
		return fmt.Sprintf("%s: %s", Headline(e), Excerpt(e.Text, messageWidth))
	}
	return s.outside()
}

// Headline names a warning, a crash or a stop, with its line. It is safe.
func Headline(e tracer.Event) string {
	word := map[tracer.Kind]string{tracer.Warning: "Warning", tracer.Crash: "Crash", tracer.Stop: "Stopped"}[e.Kind]
	if e.Code != "" {
		word += " (" + Excerpt(string(e.Code), valueWidth) + ")"
	}
	return word + onLine(e)
}

func (s State) plain() bool { return s.t.trace.Header.Interrupt == "" }

func (s State) straight() bool { return s.t.trace.Header.Interrupt == "none" }

func (s State) who() string {
	if s.plain() || s.Event.Run < 0 {
		return "the program"
	}
	return fmt.Sprintf("run %d", s.Event.Run)
}

func (s State) goroutine() string {
	if s.plain() || s.Event.Run < 0 {
		return fmt.Sprintf("Goroutine %d", s.Event.Goroutine)
	}
	return fmt.Sprintf("Goroutine %d of %s", s.Event.Goroutine, s.who())
}

func (s State) step() string { return `"` + KeyOf(s.Event).String() + `"` }

// function names the invoked or onFailure function whose event it is.
func (s State) function() string { return `"` + Excerpt(s.Event.Function, valueWidth) + `"` }

func (s State) entering() string {
	process := ""
	if s.Event.Process != 0 {
		process = fmt.Sprintf(", in process %d", s.Event.Process)
	}
	switch {
	case s.plain():
		return "The program starts" + process + "."
	case s.Event.Function != "":
		return fmt.Sprintf("Run %d enters the function %s from the top%s, for %s.", s.Event.Run, s.function(), process, s.step())
	case s.Event.Run == 0:
		return "Run 0 enters the workflow from the top" + process + "."
	}
	return fmt.Sprintf("Run %d enters the workflow from the top again%s, with %s in the memo.",
		s.Event.Run, process, Plural(s.Memo().Len(), "step"))
}

func (s State) stepping() string {
	e := s.Event
	switch e.Kind {
	case tracer.MemoHit:
		answer := "its saved result"
		if i, saved := s.InMemo(KeyOf(e)); saved {
			answer = result(s.Memo().At(i).Saved.Event)
		}
		return fmt.Sprintf("Memo hit: %s does not run again, and gives %s.", s.step(), answer)
	case tracer.MemoMiss:
		if s.skipped() {
			return fmt.Sprintf("Memo miss: nothing is saved for %s, and the run goes on without it.", s.step())
		}
		return fmt.Sprintf("Memo miss: nothing is saved for %s.", s.step())
	case tracer.StepRun:
		if e.Count > 1 {
			return fmt.Sprintf("Step %s runs again: attempt %d.", s.step(), e.Count)
		}
		return fmt.Sprintf("Step %s runs for real.", s.step())
	case tracer.StepFail:
		failure := fmt.Sprintf("Attempt %d of %s fails: %s", max(e.Count, 1), s.step(), fullStop(Excerpt(e.Text, messageWidth)))
		if e.Value != "" {
			return failure + " The next is in " + Duration(e.Value) + "."
		}
		return failure
	case tracer.MemoLoad:
		return fmt.Sprintf("The database already has %s for %s.", result(e), s.step())
	}
	switch e.Code {
	case tracer.CodeGiven:
		return fmt.Sprintf("The memo saves %s for %s, as --result gave it: the step's function is not called.", result(e), s.step())
	case tracer.CodeCancelled:
		return fmt.Sprintf("The memo saves that %s was cancelled.", s.step())
	}
	return fmt.Sprintf("The memo saves %s for %s.", result(e), s.step())
}

func result(saved tracer.Event) string {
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

var interruptions = map[tracer.State]string{
	tracer.StatePanic:   "the step panics, to unwind the workflow",
	tracer.StateGuarded: "the step panics, and any later step will be refused",
	tracer.StateChannel: "the driver does not ask for more",
	tracer.StatePark:    "the step's promise will never resolve",
	tracer.StateBlock:   "the step does not return",
	tracer.StateSelect:  "the step blocks on select {}",
	tracer.StateGoexit:  "the step calls runtime.Goexit, which runs the defers",
}

func (s State) interrupting() string {
	if s.straight() {
		return fmt.Sprintf("%s waits for %s, as ordinary code would.", Capital(s.who()), s.step())
	}
	how := cmp.Or(interruptions[s.Event.State], Excerpt(string(s.Event.State), valueWidth))
	if s.t.JavaScript() && s.Event.State == tracer.StatePanic {
		how = "the step throws, to unwind the workflow"
	}
	where := ""
	if s.Event.Step != "" {
		where = " at " + s.step()
	}
	return fmt.Sprintf("%s is interrupted%s: %s.", Capital(s.who()), where, how)
}

func (s State) returning() string {
	e, done := s.Event, "the workflow"
	if e.Function != "" {
		done = "the function " + s.function()
	}
	switch {
	case e.Code == tracer.CodeRetried:
		return fmt.Sprintf("%s throws%s: %s Inngest will try the function again.", Capital(s.who()), onLine(e), fullStop(Excerpt(e.Text, messageWidth)))
	case e.State == tracer.StateError:
		return fmt.Sprintf("%s returns an error%s: %s", Capital(s.who()), onLine(e), fullStop(Excerpt(e.Text, messageWidth)))
	case s.plain() && s.t.pending:
		return "Nothing is left that could run, so the program exits while it still waits."
	case s.plain():
		return "The program reaches its end."
	case e.Value != "":
		return fmt.Sprintf("%s returns %s: %s is done.", Capital(s.who()), Excerpt(e.Value, valueWidth), done)
	}
	return Capital(s.who()) + " returns: " + done + " is done."
}

func (s State) collecting() string {
	e := s.Event
	if e.Kind == tracer.Finalized {
		return fmt.Sprintf("The promise that %s made for %s is finalized: %d of %d.",
			s.who(), s.step(), s.Count(tracer.Finalized), s.Promises()-s.PromisesGone())
	}
	collector := ""
	if s.t.JavaScript() {
		collector = " It is " + s.t.CollectorInFull() + "."
	}
	switch {
	case e.State != tracer.StateForced:
		return "The runtime collected garbage unasked." + collector
	case e.Count > 1:
		return "Another collection is forced, in case the last one freed more."
	}
	return "A garbage collection is forced, to see what is still reachable." + collector
}

func (s State) looping() string {
	e := s.Event
	queue, task := Excerpt(string(e.State), valueWidth), Excerpt(e.Text, valueWidth)
	switch e.Kind {
	case tracer.TaskQueued:
		return fmt.Sprintf("A %s is queued: %s.", queue, task)
	case tracer.TaskDrop:
		return fmt.Sprintf("A %s is cancelled: %s.", queue, task)
	}
	return fmt.Sprintf("The event loop runs a %s: %s.", queue, task)
}

func (s State) outside() string {
	e := s.Event
	switch e.Kind {
	case tracer.Wait:
		if s.skipped() {
			return fmt.Sprintf("The wait at %s is not over, but the run has gone on without it.", s.step())
		}
		if e.State == tracer.StateSleep {
			return fmt.Sprintf("The workflow sleeps at %s for %s.", s.step(), Duration(e.Value))
		}
		return s.waitingForEvent()
	case tracer.Woke:
		how := map[tracer.State]string{
			tracer.StateSleep: "its time has come", tracer.StateEvent: "the event has arrived", tracer.StateTimeout: "it has timed out", tracer.StateCancelled: "it is cancelled",
		}
		return fmt.Sprintf("The wait at %s is over: %s.", s.step(), cmp.Or(how[e.State], Excerpt(string(e.State), valueWidth)))
	case tracer.Clock:
		return "The clock moves on by " + Duration(e.Value) + "."
	case tracer.Cancel:
		return "The workflow is asked to stop."
	case tracer.Signal:
		if e.Value == "" {
			return fmt.Sprintf("The event %s is sent.", s.step())
		}
		return fmt.Sprintf("The event %s is sent, with %s.", s.step(), result(e))
	case tracer.Deploy:
		return fmt.Sprintf("A deploy replaces the code with %s. The memo stays.", Excerpt(e.Text, valueWidth))
	}
	return fmt.Sprintf("Process %d ends: %s.", e.Process, Excerpt(string(e.State), valueWidth))
}

func (s State) waitingForEvent() string {
	e := s.Event
	event := Excerpt(e.Awaited(), valueWidth)
	switch isNamed := e.Code != "" || e.Repeat > 0; {
	case isNamed && e.Value == "":
		return fmt.Sprintf(`The workflow waits at %s for the event "%s".`, s.step(), event)
	case isNamed:
		return fmt.Sprintf(`The workflow waits at %s for the event "%s", for up to %s.`, s.step(), event, Duration(e.Value))
	case e.Value == "":
		return fmt.Sprintf(`The workflow waits for the event "%s".`, event)
	}
	return fmt.Sprintf(`The workflow waits for the event "%s", for up to %s.`, event, Duration(e.Value))
}

// Capital makes words that begin with an ASCII letter fit to open a sentence.
func Capital(ascii string) string { return strings.ToUpper(ascii[:1]) + ascii[1:] }

func fullStop(s string) string { return strings.TrimSuffix(s, ".") + "." }

func blocking(e tracer.Event) string {
	target := Excerpt(e.Text, messageWidth)
	switch e.State {
	case tracer.StateWrite:
		return fmt.Sprintf("The change to %s goes to a copy, and the real file stays as it is.", target)
	case tracer.StateProgram:
		return fmt.Sprintf("The program %s is not started, and the call fails.", target)
	}
	return fmt.Sprintf("The connection to %s is blocked, and the call fails.", target)
}
