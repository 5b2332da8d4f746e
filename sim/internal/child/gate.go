package child

import (
	"os"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"reentry/tracer"
)

const (
	mostHints = 1000 // a flood is not worth slowing down
	mostCrowd = 200  // goroutines; past it a dump costs too much
	// How long the gate stays shut with every goroutine blocked. Its timer
	// holds back the runtime's deadlock detector for that long.
	quietTime = 25 * time.Millisecond
)

// A gate finds the line that prints. Package fmt has no hook, so os.Stdout is
// one of two files on the same pipe, whose write lock the gate holds. When a
// goroutine waits for that lock, the gate puts the other file in its place,
// reads the goroutine's stack, and lets it through.
//
// It gives up where it cannot be sure, and that line is recorded without a source line.
type gate struct {
	hint   func(tracer.Goroutine)
	doors  [2]*door
	armed  atomic.Bool
	active atomic.Bool // there has been an event since the gate last asked
	hints  int
}

type door struct {
	file *os.File
	lock *atomic.Uint64 // the state of the file's lock
	shut chan struct{}  // an order to shut
	done chan struct{}  // it is shut, and is os.Stdout
}

// newGate returns nil if this version of Go does not allow one.
func newGate(hint func(tracer.Goroutine)) *gate {
	if !gateAllowed || os.Stdout == nil || os.Stdout.Name() != "/dev/stdout" || lockOf(os.Stdout) == nil {
		return nil
	}
	g := &gate{hint: hint}
	for i, file := range []*os.File{os.Stdout, os.NewFile(os.Stdout.Fd(), os.Stdout.Name())} {
		g.doors[i] = &door{file: file, lock: lockOf(file), shut: make(chan struct{}), done: make(chan struct{})}
	}
	go g.keep(g.doors[0], g.doors[1])
	go g.keep(g.doors[1], g.doors[0])
	return g
}

func lockOf(file *os.File) *atomic.Uint64 {
	v := reflect.ValueOf(file)
	for _, name := range []string{"file", "pfd", "fdmu", "state"} {
		if v = reflect.Indirect(v); v.Kind() != reflect.Struct {
			return nil
		}
		v = v.FieldByName(name)
	}
	if v.Kind() != reflect.Uint64 {
		return nil
	}
	return (*atomic.Uint64)(v.Addr().UnsafePointer())
}

// arm shuts the gate, if it had opened for want of anything happening. Its
// callers take turns.
func (g *gate) arm() {
	if g == nil {
		return
	}
	g.active.Store(true)
	if !g.armed.Load() && runtime.NumGoroutine() <= mostCrowd {
		g.armed.Store(true)
		g.doors[0].close()
	}
}

func (d *door) close() {
	d.shut <- struct{}{}
	<-d.done
}

// keep holds d shut whenever it is told to, until somebody wants to print.
func (g *gate) keep(d, other *door) {
	conn, _ := d.file.SyscallConn() // it fails only for a nil file
	for range d.shut {
		err := conn.Write(func(uintptr) bool {
			ours := os.Stdout == d.file || os.Stdout == other.file
			if ours {
				os.Stdout = d.file
			}
			g.hints++
			retire := !ours || g.hints > mostHints // and stay armed, so as not to be armed again
			d.done <- struct{}{}
			switch {
			case retire:
			case g.awaitPrinter(d):
				other.close()
				g.namePrinter()
			default:
				g.armed.Store(false)
			}
			return true
		})
		if err != nil { // the workflow closed it
			d.done <- struct{}{}
		}
	}
}

// awaitPrinter reports false if the gate should open without one.
func (g *gate) awaitPrinter(d *door) bool {
	const waitingWriters = 43 // the lowest bit of their count, in internal/poll's fdMutex
	began := time.Now()
	for asked := began; d.lock.Load()>>waitingWriters == 0; {
		switch {
		case time.Since(began) < 100*time.Microsecond: // prints come in bursts
			runtime.Gosched()
		case time.Since(asked) < quietTime:
			time.Sleep(200 * time.Microsecond)
		case runtime.NumGoroutine() > mostCrowd:
			return false
		case g.active.Swap(false):
			asked = time.Now()
		default:
			looked := time.Now()
			others := tracer.Goroutines()[1:]
			if slices.ContainsFunc(others, isPrinting) {
				return true
			}
			if !slices.ContainsFunc(others, func(o tracer.Goroutine) bool { return !o.Blocked() || o.State == "sleep" }) {
				return false
			}
			asked = time.Now().Add(20 * time.Since(looked)) // a dump of a deep stack is slow, and stops the world
		}
	}
	return true
}

// namePrinter gives a hint if there is no doubt about who prints next.
func (g *gate) namePrinter() {
	if runtime.NumGoroutine() > mostCrowd {
		return
	}
	printers := slices.DeleteFunc(tracer.Goroutines(), func(o tracer.Goroutine) bool { return !isPrinting(o) })
	if len(printers) == 1 {
		g.hint(printers[0])
	}
}

func isPrinting(g tracer.Goroutine) bool {
	writes := strings.Contains(g.Stack, "\nos.(*File).Write") || strings.Contains(g.Stack, "\nfmt.Fprint")
	return writes && !strings.Contains(g.Stack, "\nreentry/sim/internal/wire.")
}
