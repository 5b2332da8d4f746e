package references

import (
	"fmt"
	"runtime"
	"sync/atomic"
	"time"
)

func Main() {
	runtime.GC() // start from a clean heap
	a, b := ring(), ring()
	runtime.SetFinalizer(a, finalize)
	runtime.AddCleanup(b, cleanUp, 0)
	time.Sleep(100 * time.Millisecond)
	report("idle:")
	for cleanups.Load() == 0 {
		runtime.GC()
	}
	report("forced:")
}

// ring links two nodes to each other.
func ring() *node {
	n := new(node)
	n.next = &node{next: n}
	return n
}

func finalize(*node) { finalizers.Add(1) }
func cleanUp(int)    { cleanups.Add(1) }

type node struct{ next *node }

var finalizers, cleanups atomic.Int32

func report(when string) {
	fmt.Printf("%s finalizers=%d cleanups=%d\n",
		when, finalizers.Load(), cleanups.Load())
}
