package heap

import (
	"runtime"
	"slices"
	"testing"

	"reentry/tracer"
)

type link struct{ next *link }

var global *link

func TestPathsAreThoseOfTheHeap(t *testing.T) {
	global = &link{&link{&link{}}}
	chain := []Address{Of(global), Of(global.next), Of(global.next.next)}

	holding, release := make(chan Path), make(chan struct{})
	defer close(release)
	go func() {
		held := &link{}
		holding <- Path{Root{Goroutine: tracer.Self().ID}, []Address{Of(held)}}
		<-release
		runtime.KeepAlive(held)
	}()
	onStack := <-holding

	runtime.GC()
	dump, err := Read()
	if err != nil {
		t.Fatal(err)
	}
	paths := dump.FromRoots([]Address{chain[2], onStack.Objects[0], 1})
	if got := paths[chain[2]]; got.Root.Goroutine != 0 || !slices.Equal(got.Objects, chain) {
		t.Errorf("from a global: got %+v, want %v", got, chain)
	}
	if got := paths[onStack.Objects[0]]; got.Root.Goroutine != onStack.Root.Goroutine || len(got.Objects) != 1 || len(paths) != 2 {
		t.Errorf("from a goroutine: got %+v, want %+v", paths, onStack)
	}
	if got := dump.From([][]Address{chain[:1]}, chain[1:2], chain[2:]); len(got) != 0 {
		t.Errorf("it went through an object to avoid: %+v", got)
	}
}

func TestAHeapPastTheLimitIsRefused(t *testing.T) {
	large := make([]byte, MostBytes)
	if _, err := Read(); err == nil {
		t.Error("it was read")
	}
	runtime.KeepAlive(large)
}

func TestADumpInAnotherFormIsRefused(t *testing.T) {
	for _, data := range []string{"", "go2 heap dump\n\x00", header, header + "\x01\x08\x7f", header + "\x63\x00"} {
		if _, err := parse([]byte(data)); err == nil {
			t.Errorf("%q was read", data)
		}
	}
}
