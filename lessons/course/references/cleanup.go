package references

import (
	"fmt"
	"runtime"
	"sync/atomic"
	"time"
)

type node struct{ next *node }

func Main() {
	runtime.GC() // start from a clean heap
	var finalizers, cleanups atomic.Int32
	a, b := ring(), ring()
	runtime.SetFinalizer(a, func(*node) {
		finalizers.Add(1)
	})
	runtime.AddCleanup(b, func(n *atomic.Int32) {
		n.Add(1)
	}, &cleanups)

	time.Sleep(100 * time.Millisecond)
	report("idle:", &finalizers, &cleanups)
	for cleanups.Load() == 0 {
		runtime.GC()
	}
	report("forced:", &finalizers, &cleanups)
}

// ring links two nodes to each other.
func ring() *node {
	n := new(node)
	n.next = &node{next: n}
	return n
}

func report(when string, f, c *atomic.Int32) {
	fmt.Printf("%s finalizers=%d cleanups=%d\n",
		when, f.Load(), c.Load())
}
