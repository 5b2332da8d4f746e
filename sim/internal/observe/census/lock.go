package census

import (
	"sync"
	"sync/atomic"
)

// A Lock is one of the engine's mutexes. A dump shows a goroutine that waits for
// one as blocked although it is about to continue, so their users are counted.
type Lock struct {
	mu      sync.Mutex
	traffic *traffic
}

// traffic counts the calls of Lock and Unlock on all of the engine's locks.
type traffic struct{ entered, left atomic.Uint64 }

// NewLock returns a lock that [Census.Settle] doesn't mistake for a blocked goroutine.
func (c *Census) NewLock() *Lock { return &Lock{traffic: &c.traffic} }

// Lock implements [sync.Locker].
func (l *Lock) Lock() {
	l.traffic.entered.Add(1)
	l.mu.Lock()
}

// Unlock implements [sync.Locker].
func (l *Lock) Unlock() {
	l.mu.Unlock()
	l.traffic.left.Add(1)
}

// idleSince reports whether nobody is using a lock, and nobody has since entered was read.
func (t *traffic) idleSince(entered uint64) bool {
	return t.left.Load() == entered && t.entered.Load() == entered
}
