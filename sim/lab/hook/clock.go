package hook

import (
	"time"

	"reentry/sim/internal/child"
)

// Now stands for [time.Now], so that a rehearsal can move it.
func Now() time.Time { return child.Now() }

// Since stands for [time.Since].
func Since(t time.Time) time.Duration { return Now().Sub(t) }

// Until stands for [time.Until].
func Until(t time.Time) time.Duration { return t.Sub(Now()) }
