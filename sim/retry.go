package sim

import "time"

// A StepOption changes how a [Step] is executed.
type StepOption struct{ retry retry }

type retry struct {
	attempts int
	backoff  time.Duration
}

// Retry lets a step make that many attempts in all. It waits for backoff after
// the first failure, and twice as long after each of the others, up to a day.
// Only the last failure is saved, so a crash begins the attempts afresh.
func Retry(attempts int, backoff time.Duration) StepOption {
	return StepOption{retry{attempts, max(backoff, 0)}}
}

func retryOf(opts []StepOption) retry {
	if len(opts) == 0 {
		return retry{}
	}
	return opts[len(opts)-1].retry
}

// Permanent marks err as one that a retry would not mend. It returns nil for nil.
func Permanent(err error) error {
	if err == nil {
		return nil
	}
	return permanent{err}
}

type permanent struct{ error }

func (p permanent) Unwrap() error { return p.error }
