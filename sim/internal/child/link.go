package child

import (
	"bufio"
	"io"
	"log"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"

	"reentry/sim/internal/observe/census"
	"reentry/sim/internal/wire"
	"reentry/tracer"
)

// A Link is the child's connection to its parent. It keeps no goroutine reading and no timer running,
// because either would hide a deadlock from the runtime.
type Link struct {
	onError  func() // called if the parent is gone. If it returns, the message is dropped
	job      *wire.Job
	recorder *tracer.Recorder
	file     string // the workflow's, in stacks
	prints   atomic.Int64
	clock    atomic.Pointer[movedClock]
	current  atomic.Pointer[wire.Job] // nil between jobs
	ended    chan struct{}            // receives a value when a job ends, if the child is reused
	// Untouched pages cost no memory and delay automatic collections, so the forced collection is usually the
	// first, whatever GOGC says.
	ballast atomic.Pointer[[32 << 20]byte]

	mu   sync.Mutex
	in   *bufio.Reader
	out  wire.Writer
	sent int
}

// Connect waits for the parent's first job on in. Messages to the parent are written to out.
func Connect(in io.Reader, out io.Writer) (*Link, error) {
	l := &Link{onError: func() {}, in: bufio.NewReader(in), out: wire.Writer{To: out}, ended: make(chan struct{}, 1)}
	return l, l.nextJob()
}

// Job returns the current job.
func (l *Link) Job() *wire.Job { return l.job }

// Returned sends the parent the workflow's result.
func (l *Link) Returned(result tracer.JSON) {
	l.Send(tracer.Event{Kind: wire.Result, Value: string(result)})
}

func (l *Link) delayGC() { l.ballast.Store(new([32 << 20]byte)) }

// nextJob waits for the parent's next job. Goroutines left by the previous job can no longer record
// events.
func (l *Link) nextJob() error {
	job, err := wire.ReadJob(l.in)
	if err != nil {
		return err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.job, l.out, l.sent = job, wire.Writer{To: l.out.To, Marker: job.Marker}, 0
	l.current.Store(job)
	l.recorder = tracer.NewRecorder(func(e tracer.Event) {
		if l.current.Load() == job {
			l.record(e)
		}
	})
	return nil
}

func (l *Link) hello(file string) {
	files := census.FilesOf(file)
	l.Send(tracer.Event{Kind: wire.Hello, Text: file, Code: tracer.Code(files.Module), Value: runtime.Version()})
	if file != "" && (l.job.Lines || l.job.Stacks) {
		inside.Store(newProbe(files, l.job))
	}
	if l.file = file; file != "" && log.Writer() == stderr {
		log.SetOutput(Printer{stderr})
	}
}

func (l *Link) record(e tracer.Event) {
	if e.Kind == tracer.GC && e.State == tracer.StateForced {
		l.ballast.Store(nil) // or a dump of the heap would have it
	}
	const most = 64 << 10
	if e.Kind != tracer.Print && len(e.Text) > most {
		e.Text = strings.ToValidUTF8(e.Text[:most], "") + "…"
	}
	l.report(e)
}

// report sends an event from the goroutine that made it.
func (l *Link) report(e tracer.Event) {
	if p := inside.Load(); p == nil || p.complete(&e) {
		l.Send(e)
	}
}

// Send sends the parent an event, or one of the messages of package wire.
func (l *Link) Send(e tracer.Event) { l.sendFor(l.current.Load(), e) }

// sendFor blocks forever if the job is over, as if its process had been killed.
func (l *Link) sendFor(job *wire.Job, e tracer.Event) {
	if l.exchange(job, e) == wire.Abandon {
		select {}
	}
}

// exchange sends a message, and returns the parent's answer if it has one.
func (l *Link) exchange(job *wire.Job, e tracer.Event) (answer byte) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if job == nil || job != l.current.Load() {
		return wire.Abandon
	}
	write, acknowledged := l.out.Write, job.Acknowledged(e)
	if l.sent++; !acknowledged && l.canQueue(e.Kind) {
		write = l.out.Queue
	}
	err := write(e)
	if err == nil && acknowledged {
		answer, err = l.in.ReadByte()
	}
	if err != nil {
		l.onError()
	}
	if answer == wire.Abandon || e.Kind == wire.Done && job.Reuse() {
		l.current.Store(nil)
		l.ended <- struct{}{}
	}
	return answer
}

// canQueue reports whether a message stays in order if it is sent late. Finalizers run beside the
// workflow, and JavaScript's prints are messages too. In a reused process, a step's event only has to
// arrive before its prints.
func (l *Link) canQueue(kind tracer.Kind) bool {
	isJS := l.job.Source != ""
	if l.job.Reuse() {
		return kind != wire.Done && kind != tracer.Enter && kind != tracer.Stop && kind != tracer.Warning && (isJS || kind != tracer.StepRun)
	}
	return l.sent > wire.Flood && (kind == tracer.Finalized || isJS && wire.Replayed(kind))
}
