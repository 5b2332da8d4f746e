package tracer

// A State says more about an event, in a way that its [Kind] describes. Besides the
// constants, it can be the runtime's reason for a wait, or how a process ended.
type State string

// A Code names the cause of an event, such as the mistake that a warning is about.
// In a [Wait] or a [Woke] it is the name of an outside event: see [Event.Awaited].
type Code string

// Of a result, a return or an effect.
const (
	StateError     State = "error"
	StateDone      State = "done"
	StateIgnored   State = "ignored"
	StateUnordered State = "unordered"
)

// Of an interrupt: its name. Panic, goexit, return and none also say what set off a defer, or what a recover met.
const (
	StatePark    State = "park"
	StateChannel State = "channel"
	StatePanic   State = "panic"
	StateGoexit  State = "goexit"
	StateGuarded State = "guarded"
	StateSelect  State = "select"
	StateBlock   State = "block"
	StateReturn  State = "return"
	StateNone    State = "none"
)

// Of a suspended JavaScript function, and of a task.
const (
	StateAwait     State = "await"
	StateYield     State = "yield"
	StateMicrotask State = "microtask"
	StateTimer     State = "timer"
)

// Of a wait, and of its end.
const (
	StateSleep     State = "sleep"
	StateEvent     State = "event"
	StateTimeout   State = "timeout"
	StateCancelled State = "cancelled"
)

// Of a collection.
const (
	StateForced    State = "forced"
	StateAutomatic State = "automatic"
)

// Of something that was blocked.
const (
	StateRequest    State = "request"
	StateConnection State = "connection"
	StateProgram    State = "program"
	StateWrite      State = "write"
)

// Of a warning: the mistake.
const (
	CodeSwallowed      Code = "swallowed"
	CodeLeak           Code = "leak"
	CodeNondeterminism Code = "nondeterminism"
	CodeNestedStep     Code = "nested-step"
	CodeLateStep       Code = "late-step"
	CodeLossyResult    Code = "lossy-result"
	CodeSharedID       Code = "shared-id"
	CodeOrphanedStep   Code = "orphaned-step"
	CodeChangedShape   Code = "changed-shape"
	CodeUnawaitedStep  Code = "unawaited-step"
	CodeErrorIdentity  Code = "error-identity"
	CodeRealTime       Code = "real-time"
	CodePending        Code = "pending"
	CodeNotEntered     Code = "not-entered"
	CodePlatformLimit  Code = "platform-limit"
	CodeBadDuration    Code = "bad-duration"
	CodeBadExpression  Code = "bad-expression"
)

// Of a warning about what was done to the workflow, and not about its code.
const (
	CodeLines        Code = "lines"
	CodeUnreached    Code = "unreached"
	CodeOtherFile    Code = "other-file"
	CodeMissedEvent  Code = "missed-event"
	CodeLosingEvent  Code = "losing-event"
	CodeUnheardEvent Code = "unheard-event"
	CodeRefusedEvent Code = "refused-event"
)

// Of verify's findings.
const (
	CodeRepeatedEffect Code = "repeated-effect"
	CodeReplayDiffers  Code = "replay-differs"
	CodeCrash          Code = "crash"
)

// Of a crash: its cause.
const (
	CodePanic              Code = "panic"
	CodeDeadlock           Code = "deadlock"
	CodeStackOverflow      Code = "stack-overflow"
	CodeFatal              Code = "fatal"
	CodeExit               Code = "exit"
	CodeStdin              Code = "stdin"
	CodeKilled             Code = "killed"
	CodeException          Code = "exception"
	CodeUnhandledRejection Code = "unhandled-rejection"
	CodeUnsupported        Code = "unsupported"
)

// Of a stop: the limit or the reason.
const (
	CodeTime      Code = "time"
	CodeEvents    Code = "events"
	CodeOutput    Code = "output"
	CodeResult    Code = "result"
	CodeMemory    Code = "memory"
	CodeMemo      Code = "memo"
	CodeCancelled Code = "cancelled"
	CodeRefused   Code = "refused"
	CodeEngine    Code = "engine"
)

// Of a result that no function made, and of a return that is not the last.
const (
	CodeGiven   Code = "given"
	CodeRetried Code = "retried"
)

// Of a note: what Inngest's server did.
const (
	CodeCheckpoint    Code = "checkpoint"
	CodeCheckpointing Code = "checkpointing"
	CodeSent          Code = "sent"
	CodeUnmatched     Code = "unmatched"
	CodeHeld          Code = "held"
	CodeOutlived      Code = "outlived"
	CodeExpression    Code = "expression"
	CodeTimeout       Code = "timeout"
)
