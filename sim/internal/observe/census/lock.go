package census

import (
	"sync"
	"sync/atomic"
)

// A Lock is a mutex of the engine's. A dump shows a goroutine that waits for one
// as blocked, though it is about to go on, so their users are counted.
type Lock struct {
	mu      sync.Mutex
	traffic *traffic
}

// traffic counts the goroutines that have come to the engine's locks, and those that have left.
type traffic struct{ came, left atomic.Uint64 }

// NewLock returns a lock that [Census.Settle] sees through.
func (c *Census) NewLock() *Lock { return &Lock{traffic: &c.traffic} }

// Lock implements [sync.Locker].
func (l *Lock) Lock() {
	l.traffic.came.Add(1)
	l.mu.Lock()
}

// Unlock implements [sync.Locker].
func (l *Lock) Unlock() {
	l.mu.Unlock()
	l.traffic.left.Add(1)
}

// read returns how many have come, and whether all of them have left.
func (t *traffic) read() (came uint64, clear bool) {
	left := t.left.Load()
	came = t.came.Load()
	return came, came == left
}
