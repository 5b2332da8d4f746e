package hook

import (
	"time"

	"reentry/sim/internal/child"
)

// Now replaces [time.Now], so that a simulation can move the clock.
func Now() time.Time { return child.Now() }

// Since replaces [time.Since].
func Since(t time.Time) time.Duration { return Now().Sub(t) }

// Until replaces [time.Until].
func Until(t time.Time) time.Duration { return t.Sub(Now()) }
