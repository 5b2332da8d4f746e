package child

import (
	"bufio"
	"log"
	"os"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"
	"sync/atomic"

	"reentry/sim/internal/observe/census"
	"reentry/sim/internal/wire"
	"reentry/tracer"
)

// A link is the child's end of its pipes. It keeps no goroutine reading and no
// timer running, or the runtime could not tell that a workflow is deadlocked.
type link struct {
	job      *wire.Job
	recorder *tracer.Recorder
	file     string // the workflow's, in stacks
	prints   atomic.Int64
	clock    atomic.Pointer[movedClock]
	current  atomic.Pointer[wire.Job] // nil between jobs
	ended    chan struct{}            // gets a value as a job ends, if the process stays
	// Untouched pages cost no memory, and put off automatic collections, so
	// that the forced one is as a rule the first, whatever GOGC says.
	ballast atomic.Pointer[[32 << 20]byte]

	mu   sync.Mutex
	in   *bufio.Reader
	out  wire.Writer
	sent int
}

func connect() *link {
	if os.Getenv(wire.Variable) == "" {
		return nil
	}
	_ = os.Unsetenv(wire.Variable) // what the workflow starts is no child of the host's
	l := &link{in: bufio.NewReader(os.NewFile(os.Stdin.Fd(), "host")), ended: make(chan struct{}, 1)}
	if err := l.takeJob(); err != nil {
		log.Fatalf("%s is set, and no host has sent a job: %v", wire.Variable, err)
	}
	debug.SetTraceback("single")
	withholdStdin()
	return l
}

// takeJob waits for the host's next job. Whatever is left of the last can record no more.
func (l *link) takeJob() error {
	job, err := wire.ReadJob(l.in)
	if err != nil {
		return err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.job, l.out, l.sent = job, wire.Writer{To: os.Stderr, Marker: job.Marker}, 0
	l.current.Store(job)
	l.recorder = tracer.NewRecorder(func(e tracer.Event) {
		if l.current.Load() == job {
			l.record(e)
		}
	})
	debug.SetMaxStack(job.MaxStack)
	return nil
}

func (l *link) hello(file string) {
	files := census.FilesOf(file)
	l.send(tracer.Event{Kind: wire.Hello, Text: file, Code: tracer.Code(files.Module), Value: runtime.Version()})
	if file != "" && (l.job.Lines || l.job.Stacks) {
		inside.Store(newProbe(files, l.job))
	}
	if l.file = file; log.Writer() == stderr {
		log.SetOutput(Printer{stderr})
	}
}

func (l *link) record(e tracer.Event) {
	if e.Kind == tracer.GC && e.State == tracer.StateForced {
		l.ballast.Store(nil) // or a dump of the heap would have it
	}
	const most = 64 << 10
	if e.Kind != tracer.Print && len(e.Text) > most {
		e.Text = strings.ToValidUTF8(e.Text[:most], "") + "…"
	}
	l.tell(e)
}

// tell sends an event from the goroutine that made it.
func (l *link) tell(e tracer.Event) {
	if p := inside.Load(); p == nil || p.complete(&e) {
		l.send(e)
	}
}

func (l *link) send(e tracer.Event) { l.sendFor(l.current.Load(), e) }

// sendFor never returns to a job that is over, as if its process had been killed.
func (l *link) sendFor(job *wire.Job, e tracer.Event) {
	if l.exchange(job, e) == wire.Abandon {
		select {}
	}
}

// exchange sends a message, and returns the host's answer if it has one.
func (l *link) exchange(job *wire.Job, e tracer.Event) (answer byte) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if job == nil || job != l.current.Load() {
		return wire.Abandon
	}
	write, acknowledged := l.out.Write, job.Acknowledged(e)
	if l.sent++; !acknowledged && l.mayWait(e.Kind) {
		write = l.out.Queue
	}
	err := write(e)
	if err == nil && acknowledged {
		answer, err = l.in.ReadByte()
	}
	if err != nil {
		os.Exit(1) // the host is gone
	}
	if answer == wire.Abandon || e.Kind == wire.Done && job.Stays() {
		l.current.Store(nil)
		l.ended <- struct{}{}
	}
	return answer
}

// mayWait reports whether a message stays in true order if it is sent late.
// Finalizers run beside the workflow, and JavaScript's prints are messages too.
// In a process that stays, it is enough that the host hears of a step before it prints.
func (l *link) mayWait(kind tracer.Kind) bool {
	isJS := l.job.Source != ""
	if l.job.Stays() {
		return kind != wire.Done && kind != tracer.Enter && kind != tracer.Stop && kind != tracer.Warning && (isJS || kind != tracer.StepRun)
	}
	return l.sent > wire.Flood && (kind == tracer.Finalized || isJS && wire.Replayed(kind))
}
