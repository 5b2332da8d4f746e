package timeline

import (
	"cmp"

	"reentry/tracer"
)

// A situation is a kind of event, with its state if that decides the sentence.
type situation struct {
	kind  tracer.Kind
	state tracer.State
}

// templates has the usual sentence for each kind of event. [State.template] has the
// special cases, and [placeholders] fills in each $name.
var templates = map[situation]string{
	{}: "Nothing has run yet.",

	{kind: tracer.Enter}:     "$Run starts again from the top of the workflow, with $saved in the memo.",
	{kind: tracer.MemoHit}:   "Memo hit: $step does not run again. The memo returns $result.",
	{kind: tracer.MemoMiss}:  "Memo miss: nothing is saved for $step.",
	{kind: tracer.StepRun}:   "The function of step $step is called.",
	{kind: tracer.StepFail}:  "Attempt $count of $step fails: $error.",
	{kind: tracer.MemoSave}:  "The memo saves $result for $step.",
	{kind: tracer.MemoLoad}:  "The database already has $result for $step.",
	{kind: tracer.Overruled}: "Step $step returned $result. The result from the uninterrupted execution is saved instead, so that the two can be compared.",
	{kind: tracer.Resume}:    "The driver asks for the next step, and $run continues from where it stopped, with no replay.",
	{kind: tracer.Return}:    "$Run returns $value: the workflow is done.",

	{kind: tracer.Interrupt}:                "$Run is interrupted at $step by the $state interrupt.",
	{tracer.Interrupt, tracer.StatePanic}:   "$Run is interrupted at $step: the step panics to exit the workflow.",
	{tracer.Interrupt, tracer.StateGuarded}: "$Run is interrupted at $step: the step panics, and any later step will be refused.",
	{tracer.Interrupt, tracer.StateChannel}: "$Run is interrupted at $step: the driver stops asking for steps.",
	{tracer.Interrupt, tracer.StatePark}:    "$Run is interrupted at $step: the step's promise will never resolve.",
	{tracer.Interrupt, tracer.StateBlock}:   "$Run is interrupted at $step: the step never returns.",
	{tracer.Interrupt, tracer.StateSelect}:  "$Run is interrupted at $step: the step blocks forever on select {}.",
	{tracer.Interrupt, tracer.StateGoexit}:  "$Run is interrupted at $step: the step calls runtime.Goexit, which runs the deferred calls.",

	{kind: tracer.Parked}: "$Goroutine is parked on $line. The runtime's reason is: $state.",
	{kind: tracer.Exited}: "$Goroutine has exited.",
	{kind: tracer.Print}:  "$Run prints: $text",
	{kind: tracer.Line}:   "In $name, $line is next. Now $changes.",

	{kind: tracer.Defer}:                 "As $name returns, its defer on $line runs.",
	{tracer.Defer, tracer.StatePanic}:    "The panic reaches $name, and runs its defer on $line.",
	{tracer.Defer, tracer.StateGoexit}:   "Goexit reaches $name, and runs its defer on $line.",
	{kind: tracer.Recover}:               "The recover on $line returns nil: there is no panic to stop.",
	{tracer.Recover, tracer.StatePanic}:  "The recover on $line stops the panic in $name, and returns $value.",
	{tracer.Recover, tracer.StateGoexit}: "The recover on $line returns nil. Goexit is not a panic, so it continues past $name.",

	{kind: tracer.GC}:               "The runtime collects garbage on its own.",
	{tracer.GC, tracer.StateForced}: "A garbage collection is forced, to see what is still reachable.",
	{kind: tracer.Finalized}:        "The promise that $run made for $step is finalized: $finalized of $promises.",
	{kind: tracer.Held}:             "The promise that $run made for $step is still held: $path.",
	{kind: tracer.HeapSkipped}:      "For $count of the promises, no holder is shown: $error.",

	{kind: tracer.TaskQueued}: "A $state is queued: $name.",
	{kind: tracer.TaskRun}:    "The event loop runs a $state: $name.",
	{kind: tracer.TaskDrop}:   "A $state is canceled: $name.",

	{kind: tracer.Effect}:                 "The $world performs $effect.",
	{tracer.Effect, tracer.StateIgnored}:  "The $world ignores $effect, because it has seen that key before.",
	{kind: tracer.EffectLoad}:             "The database shows that the outside world has already performed $effect.",
	{kind: tracer.Request}:                "The request $text is not sent. It gets an empty, successful response.",
	{tracer.Request, tracer.StateRead}:    "The read $call gets the mock value $result.",
	{tracer.Request, tracer.StateModel}:   "The call to the model, $call, gets the mock value $result.",
	{tracer.Request, tracer.StateWrite}:   "The write $call sends $result to a mock, so nothing real is changed.",
	{kind: tracer.Blocked}:                "The connection to $text is blocked, and the call fails.",
	{tracer.Blocked, tracer.StateProgram}: "The program $text is not started, and the call fails.",
	{tracer.Blocked, tracer.StateWrite}:   "The change to $text is made to a copy. The real file is not changed.",

	{kind: tracer.Wait}:                  "The workflow waits at $step for the event $event, for up to $duration.",
	{tracer.Wait, tracer.StateSleep}:     "The workflow sleeps at $step for $duration.",
	{kind: tracer.Woke}:                  "The wait at $step is over.",
	{tracer.Woke, tracer.StateSleep}:     "The sleep at $step is over.",
	{tracer.Woke, tracer.StateEvent}:     "The wait at $step is over: the event has arrived.",
	{tracer.Woke, tracer.StateTimeout}:   "The wait at $step is over: it timed out.",
	{tracer.Woke, tracer.StateCancelled}: "The wait at $step is over: it was canceled.",

	{kind: tracer.Clock}:  "The clock moves forward by $duration.",
	{kind: tracer.Signal}: "The event $step is sent, with $result.",
	{kind: tracer.Cancel}: "The workflow is asked to stop.",
	{kind: tracer.Deploy}: "A deploy replaces the code with $name. The memo is kept.",
	{kind: tracer.Exit}:   "Process $process ends: $state.",

	{kind: tracer.Warning}: "$Headline: $text",
	{kind: tracer.Crash}:   "$Headline: $text",
	{kind: tracer.Stop}:    "$Headline: $text",
	{kind: tracer.Note}:    "$text",
	{kind: ExpectedLeak}:   "$text",
}

// javaScriptTemplates replace those that use Go's terms.
var javaScriptTemplates = map[situation]string{
	{tracer.Interrupt, tracer.StatePanic}: "$Run is interrupted at $step: the step throws to exit the workflow.",
	{kind: tracer.Defer}:                  "On the way out of $name, its finally on $line runs.",
	{tracer.Defer, tracer.StatePanic}:     "The exception reaches $name, and runs its finally on $line.",
	{kind: tracer.Recover}:                "The catch on $line stops the exception in $name, and receives $value.",
}

// template returns the whole sentence for the event, with placeholders.
func (s State) template() string {
	in := func(table map[situation]string) string {
		return cmp.Or(table[situation{s.Event.Kind, s.Event.State}], table[situation{kind: s.Event.Kind}])
	}
	return cmp.Or(s.beginnerTemplate(), s.specialTemplate(), either(s.t.JavaScript(), in(javaScriptTemplates), ""), in(templates),
		"This version of reentry does not know this kind of event.")
}

// A rule gives events of a kind a template, if its condition holds.
type rule struct {
	kind     tracer.Kind
	holds    bool
	template string
}

// choose returns the template of the first rule for the event, or "".
func (s State) choose(rules []rule) string {
	for _, r := range rules {
		if r.holds && r.kind == s.Event.Kind {
			return r.template
		}
	}
	return ""
}

// beginnerTemplate returns a sentence for an event whose usual one has an untaught term, or "".
func (s State) beginnerTemplate() string {
	e, knows, uninterrupted := s.Event, s.t.Knows, s.t.Uninterrupted()
	knowsWhy := knows("interrupt") && (e.State != tracer.StatePark || knows("promise"))
	asRun := e.Goroutine != 0 && (!knows("goroutine") || s.t.forLesson && uninterrupted)
	asGoroutine := e.Goroutine != 0 && !knows("park")
	return s.choose([]rule{
		{tracer.Interrupt, !uninterrupted && e.Step != "" && !knowsWhy, "$Run stops at $step."},
		{tracer.Parked, asRun, either(e.Line > 0, "$Run is waiting on $line.", "$Run is waiting.")},
		{tracer.Parked, asGoroutine, either(e.Line > 0, "$Goroutine is waiting on $line.", "$Goroutine is waiting.")},
		{tracer.Exited, !knows("goroutine"), "Code that $run started has ended."},
		{tracer.GC, !knows("collector"), "The runtime looks for memory that is no longer used."},
		{tracer.Finalized, !knows("promise", "finalizer"), "Memory that $run used for $step is freed."},
		{tracer.Held, !knows("promise", "collector"), "Memory that $run used for $step is still in use."},
		{tracer.Exit, !knows("process"), "The program ends: $state."},
	})
}

// specialTemplate returns the sentence for an event that depends on more than its kind and state, or "".
func (s State) specialTemplate() string {
	e, effect, scope := s.Event, s.effect(), s.ownScope()
	skipped := (e.Kind == tracer.MemoMiss || e.Kind == tracer.Wait) && s.skipped()
	namedAfterEvent := e.State != tracer.StateSleep && e.Code == "" && e.Repeat == 0
	return s.choose([]rule{
		{tracer.Enter, s.isProgram(), "The program starts."},
		{tracer.Enter, e.Function != "", "$Run starts from the top of the function $function, for step $step."},
		{tracer.Enter, e.Run == 0, "$Run starts from the top of the workflow."},
		{tracer.MemoMiss, skipped, "Memo miss: nothing is saved for $step, and the run continues without it."},
		{tracer.StepRun, e.Count > 1, "The function of step $step is called again: attempt $count."},
		{tracer.StepFail, e.Value != "", "Attempt $count of $step fails: $error. The next attempt is in $duration."},
		{tracer.MemoSave, e.Code == tracer.CodeGiven, "The memo saves $result for $step, from --result. The step's function is not called."},
		{tracer.MemoSave, e.Code == tracer.CodeCancelled, "The memo records that $step was canceled."},
		{tracer.MemoSave, s.t.mocked[KeyOf(e)], "The memo saves $result for $step, which called a mock."},

		{tracer.Interrupt, s.t.Uninterrupted(), "$Run waits for $step, as ordinary code would."},
		{tracer.Interrupt, e.Step == "", "$Run is stopped by the $state interrupt."},
		{tracer.Resume, s.t.Uninterrupted(), "$Run continues from $step, with no replay."},
		{tracer.Parked, e.Goroutine == 0, either(e.Line > 0, "$Run is suspended at the $state on $line.", "$Run is suspended, and waits to be resumed.")},
		{tracer.Parked, e.Line <= 0, "$Goroutine is parked. The runtime's reason is: $state."},

		{tracer.Return, e.Code == tracer.CodeRetried && e.Line > 0, "$Run throws on $line: $error. Inngest will retry the function."},
		{tracer.Return, e.Code == tracer.CodeRetried, "$Run throws: $error. Inngest will retry the function."},
		{tracer.Return, e.State == tracer.StateError, either(e.Line > 0, "$Run returns an error on $line: $error.", "$Run returns an error: $error.")},
		{tracer.Return, s.isProgram() && s.t.pending, "The program exits while it is still waiting, because nothing is left that could wake it."},
		{tracer.Return, s.isProgram(), "The program reaches its end."},
		{tracer.Return, e.Function != "" && e.Value == "", "$Run returns: the function $function is done."},
		{tracer.Return, e.Function != "", "$Run returns $value: the function $function is done."},
		{tracer.Return, e.Value == "", "$Run returns: the workflow is done."},

		{tracer.Line, s.changes() == "", "In $name, $line is next."},
		{tracer.Line, scope.first, "In $name, $line is next. The call starts with $changes."},
		{tracer.Line, scope.AfterHit, "In $name, $line is next. After the memo hit, $changes."},
		// The engine's own recover names no function.
		{tracer.Recover, e.Text == "" && e.State == tracer.StatePanic, "The driver's recover stops the panic, and returns $value."},
		{tracer.Recover, e.Text == "", "The driver's own deferred call runs, and has no panic to stop."},
		{tracer.Defer, e.Text == "", "The driver's own deferred call runs, and has no panic to stop."},
		{tracer.GC, e.State == tracer.StateForced && e.Count > 1, "Another collection is forced, in case the last one made more objects unreachable."},

		{tracer.Effect, effect.Times > 1 && e.Code == "", "The $world performs $effect again. It has now happened $times times."},
		{tracer.Effect, effect.Times > 1 && e.Code == tracer.CodeModel, "The $world answers $effect again. That changes nothing, but a real model charges for each call."},
		{tracer.Effect, effect.Times > 1 && effect.Mock.Code != tracer.CodeUndoes, "The $world performs $effect again. It is safe to repeat, because it only sets values."},
		{tracer.Request, e.Code == tracer.CodeFailed, "The mock makes the call $call fail."},
		{tracer.Request, e.Code == tracer.CodeChanged, "The read $call now gets the mock value $result, because a step's write changed it."},
		{tracer.Request, e.Code == tracer.CodeUndoes, "The write $call sends $result to a mock, and replaces what a step had written."},
		{tracer.Request, e.State == tracer.StateWrite && e.Value == "", "The write $call goes to a mock, so nothing real is changed."},

		{tracer.Wait, skipped, "The wait at $step is not over, but the run has continued without it."},
		{tracer.Wait, namedAfterEvent, either(e.Value == "", "The workflow waits for the event $event.", "The workflow waits for the event $event, for up to $duration.")},
		{tracer.Wait, e.State != tracer.StateSleep && e.Value == "", "The workflow waits at $step for the event $event."},
		{tracer.Signal, e.Value == "", "The event $step is sent."},
	})
}
