package tracer

// A State adds detail to an event. What it means depends on the event's [Kind].
// Besides the constants, it can be the Go runtime's reason for a wait in a
// [Parked] event, or how a process ended in an [Exit] event.
type State string

// A Code names the cause of an event, such as the mistake that a warning is about.
// In a [Wait] or [Woke] event it is the name of an outside event: see [Event.Awaited].
type Code string

// These states describe a step, a return or an effect.
const (
	StateError     State = "error"     // the step or the workflow failed
	StateDone      State = "done"      // the effect was performed
	StateIgnored   State = "ignored"   // the effect was skipped, because its key had been used
	StateUnordered State = "unordered" // real time decided when the step was called, so its position may vary
)

// These states say how a run was stopped in an [Interrupt] event, or why the
// code ran in a [Defer] or [Recover] event.
const (
	StatePark    State = "park"    // waiting for a promise that is never resolved
	StateChannel State = "channel" // handing the step to a driver that never resumes the run
	StatePanic   State = "panic"   // a panic
	StateGoexit  State = "goexit"  // runtime.Goexit
	StateGuarded State = "guarded" // a panic that is repeated if the workflow recovers
	StateSelect  State = "select"  // an empty select statement
	StateBlock   State = "block"   // a step in a learner's engine that never returns
	StateReturn  State = "return"  // an ordinary return
	StateNone    State = "none"    // nothing was unwinding the stack
)

// These states describe a suspended JavaScript function in a [Frame], or a task in a [TaskQueued] event.
const (
	StateAwait     State = "await"     // an async function at an await
	StateYield     State = "yield"     // a generator at a yield
	StateMicrotask State = "microtask" // a promise reaction or another microtask
	StateTimer     State = "timer"     // a timer's callback
)

// These states say what a [Wait] event waits for, or what ended the wait in a [Woke] event.
const (
	StateSleep     State = "sleep"     // the end of a sleep
	StateEvent     State = "event"     // an outside event
	StateTimeout   State = "timeout"   // the event didn't arrive in time
	StateCancelled State = "cancelled" // the workflow was asked to stop
)

// These states say what started the collection in a [GC] event.
const (
	StateForced    State = "forced"    // the engine asked for it
	StateAutomatic State = "automatic" // the runtime started it
)

// These states say what verify prevented. The last three appear in [Blocked] events.
const (
	StateRequest    State = "request"    // sending an HTTP request
	StateConnection State = "connection" // opening a network connection
	StateProgram    State = "program"    // starting a program
	StateWrite      State = "write"      // writing to a file
)

// These states say what kind of call a [Request] was. One that writes has [StateWrite].
const (
	StateRead  State = "read"  // it only reads
	StateModel State = "model" // it asks a model
)

// These codes qualify an [Effect] or a [Request].
const (
	CodeRepeatable Code = "repeatable" // repeating the effect changes nothing more
	CodeModel      Code = "model"      // repeating the effect only costs money
	CodeFailed     Code = "failed"     // the request was made to fail
	CodeChanged    Code = "changed"    // a step's write changed the answer to this read
	CodeUndoes     Code = "undoes"     // this write, outside any step, replaced what a step had written
	CodeSparse     Code = "sparse"     // the mock answer lacks something, or is empty
)

// These codes name the mistake that a [Warning] found in the workflow.
const (
	CodeSwallowed      Code = "swallowed"      // the workflow continued after its interrupt
	CodeLeak           Code = "leak"           // goroutines were left when the workflow ended
	CodeNondeterminism Code = "nondeterminism" // two runs asked for different steps
	CodeNestedStep     Code = "nested-step"    // a step was called inside another step
	CodeLateStep       Code = "late-step"      // cleanup code called a step during an interrupt
	CodeLossyResult    Code = "lossy-result"   // a result doesn't survive JSON
	CodeSharedID       Code = "shared-id"      // parallel branches use the same step ID
	CodeOrphanedStep   Code = "orphaned-step"  // new code never asked for a saved result
	CodeChangedShape   Code = "changed-shape"  // a saved result no longer fits its type
	CodeUnawaitedStep  Code = "unawaited-step" // the workflow ended without waiting for a step
	CodeErrorIdentity  Code = "error-identity" // code tested for an error that the memo doesn't keep
	CodeRealTime       Code = "real-time"      // the workflow waited in real time, outside a step
	CodePending        Code = "pending"        // code still waits for a promise that can never settle
	CodeNotEntered     Code = "not-entered"    // the file ran as a script, and never called its workflow
	CodePlatformLimit  Code = "platform-limit" // the function exceeds one of Inngest's limits
	CodeBadDuration    Code = "bad-duration"   // the length of a sleep or a timeout can't be read
	CodeBadExpression  Code = "bad-expression" // a step's CEL expression doesn't compile
)

// These codes name a [Warning] about how the workflow was run, or about an outside event.
const (
	CodeLines        Code = "lines"         // some [Line] events weren't recorded
	CodeUnreached    Code = "unreached"     // an action named a step that was never reached
	CodeOtherFile    Code = "other-file"    // the memo was made by a different file
	CodeMissedEvent  Code = "missed-event"  // an event was sent before its wait began
	CodeLosingEvent  Code = "losing-event"  // a wait lost its race, and still keeps the function from finishing
	CodeUnheardEvent Code = "unheard-event" // no wait took an event that was sent
	CodeRefusedEvent Code = "refused-event" // an event's value doesn't fit the wait's type
)

// These codes name the findings that only verify reports.
const (
	CodeRepeatedEffect Code = "repeated-effect" // an effect was performed more than once
	CodeReplayDiffers  Code = "replay-differs"  // a replay behaved differently from an uninterrupted execution
	CodeStaleRead      Code = "stale-read"      // something is read outside a step, and a step changes it
	CodeCrash          Code = "crash"           // the workflow crashed
)

// These codes give the cause of a [Crash].
const (
	CodePanic              Code = "panic"               // a panic that nothing recovered
	CodeDeadlock           Code = "deadlock"            // nothing could continue
	CodeStackOverflow      Code = "stack-overflow"      // calls were nested too deeply
	CodeFatal              Code = "fatal"               // any other fatal error in the runtime
	CodeExit               Code = "exit"                // the program ended its own process
	CodeStdin              Code = "stdin"               // the program read standard input
	CodeKilled             Code = "killed"              // the process was killed
	CodeException          Code = "exception"           // a JavaScript exception that nothing caught
	CodeUnhandledRejection Code = "unhandled-rejection" // a rejected promise that nothing handled
	CodeUnsupported        Code = "unsupported"         // a feature that the host doesn't have
	CodeExpression         Code = "expression"          // the CEL expression of a cancelOn doesn't compile
)

// These codes give the limit or the reason behind a [Stop].
const (
	CodeTime      Code = "time"      // it ran for too long
	CodeEvents    Code = "events"    // it produced too many events
	CodeOutput    Code = "output"    // it printed too much
	CodeResult    Code = "result"    // a result was too large
	CodeMemory    Code = "memory"    // it used too much memory
	CodeMemo      Code = "memo"      // a result couldn't be saved
	CodeCancelled Code = "cancelled" // it was canceled; also used in a [MemoSave] and a [Note]
	CodeRefused   Code = "refused"   // an outside event was refused
	CodeEngine    Code = "engine"    // a learner's engine broke a rule of replay
)

// These codes qualify a result or a return.
const (
	CodeGiven   Code = "given"   // in a [MemoSave]: the result was supplied, and the step's function wasn't called
	CodeTimeout Code = "timeout" // in a [MemoHit]: the wait had timed out
	CodeRetried Code = "retried" // in a [Return]: Inngest will try the function again
)

// These codes say what Inngest's server did, in a [Note].
const (
	CodeCheckpoint    Code = "checkpoint"    // it entered the function again where production would checkpoint
	CodeCheckpointing Code = "checkpointing" // it lets the SDK checkpoint from here on
	CodeSent          Code = "sent"          // it accepted an event, whose data is in Value
	CodeUnmatched     Code = "unmatched"     // an event didn't match a wait's condition
	CodeCancelsAll    Code = "cancels-all"   // it would cancel every run of the function for one event
	CodeHeld          Code = "held"          // it holds back a finished step until others finish
	CodeOutlived      Code = "outlived"      // an invoked function keeps running after its caller ended
)
