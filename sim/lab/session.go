package lab

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"sync"
	"time"

	"reentry/sim/internal/replay"
	"reentry/sim/lab/internal/secret"
	"reentry/tracer"
)

// A Session is one execution of a workflow: a memo, a clock, and a trace that grows with each action. Its
// methods may be called from any goroutine.
type Session struct {
	lab     Lab
	spec    Spec
	closing context.Context
	close   context.CancelFunc

	acting        sync.Mutex // held by Do and Close; it guards what follows
	code          executable
	memo          memo
	scratch       string
	epoch         time.Time     // the simulated clock's start time; unused with the real clock
	elapsed       time.Duration // time spent running in earlier children
	lastExit      *tracer.Event // held back so that the trace can end with the workflow's result
	wakeUp        time.Time     // when the first wait ends, while the workflow is waiting
	signals       signalLog
	traps         traps
	turns         []string // the order in which parallel steps are to finish
	invocations   uint64
	warned        map[warning]bool  // since the last deploy
	sourced       map[string]bool   // the files named in stack frames, and whether each has its source event
	imported      map[string]string // the text of each of the user's files that has a source event
	written       map[string]string // what the mocks of Go or goja hold
	checker       replay.Checker
	function      string // the ID of the Inngest function that runs
	searchesMocks bool   // see [Lab.FindMocks]

	mu      sync.Mutex
	trace   tracer.Trace
	secrets *secret.Set
	project string // the requested working folder; its .env files are also a source of secrets
}

// Run opens a session, performs the actions, and returns the trace. With no actions it just runs the
// workflow. If an action fails, it returns the trace so far with the error.
func (l Lab) Run(ctx context.Context, spec Spec, actions ...Action) (*tracer.Trace, error) {
	s, err := l.Open(ctx, spec)
	if err != nil {
		return nil, err
	}
	if len(actions) == 0 {
		actions = []Action{{}}
	}
	err = s.Finish(ctx, actions...)
	return s.Trace(), errors.Join(err, s.Close())
}

// Open builds the program if it has to, and opens its memo. It runs nothing.
// A program that does not compile gives a [*CompileError].
func (l Lab) Open(ctx context.Context, spec Spec) (_ *Session, err error) {
	if spec, err = l.withMocks(ctx, spec); err != nil {
		return nil, err
	}
	spec.Limits, spec.Durable = spec.Limits.orDefaults(), spec.Durable || spec.DB != ""
	s := &Session{
		lab: l, spec: spec, memo: memo{disk: noDisk{}}, signals: signalLog{waited: map[string]bool{}},
		traps: trapsFor(spec), warned: map[warning]bool{}, sourced: map[string]bool{}, imported: map[string]string{},
		written: map[string]string{},
	}
	s.closing, s.close = context.WithCancel(context.Background())
	defer func() {
		if err != nil {
			_ = s.Close() // report the original error instead
		}
	}()
	if err = spec.checkValues(); err != nil {
		return nil, err
	}
	if s.code, err = s.prepare(ctx, spec.Program, spec.Interrupt); err != nil {
		return nil, err
	}
	s.spec.Runtime = s.code.runtime // a deploy keeps the runtime
	s.project, s.secrets = spec.Dir, secretsOf(s.code.Program, spec.Dir)
	if err = s.checkTrial(); err != nil {
		return nil, err
	}
	if s.code.executor == nil { // goja reads and writes no files
		if err = s.makeScratch(); err != nil {
			return nil, err
		}
	}
	if s.spec.DB != "" {
		if err = s.memo.open(s.spec.DB); err != nil {
			return nil, err
		}
	}
	if err = s.memo.setInput(spec.Input); err != nil {
		return nil, fmt.Errorf("cannot use %s as a memo: %w", s.spec.DB, err)
	}
	if spec.Simulation != nil {
		s.epoch = SimulationStart
	} else if !spec.RealTime {
		s.epoch = time.Now().Truncate(time.Second)
	}
	s.trace.Header = tracer.Header{
		Go: runtime.Version(), Language: s.code.language(), Interrupt: s.code.interrupt,
		File: s.code.File, Source: s.secrets.Hide(s.code.Source), Runtime: s.code.runtime,
	}
	for _, loaded := range s.memo.loaded {
		s.record(loaded)
	}
	s.warnOfOtherFile()
	return s, nil
}

// A warning is recorded once for each line or, if it has no line, for each text.
type warning struct {
	code       tracer.Code
	text, file string
	line       int
}

func (s *Session) isRepeat(e tracer.Event) bool {
	w := warning{code: e.Code, file: e.File, line: e.Line}
	if e.Line == 0 {
		w.text = e.Text
	}
	repeat := s.warned[w] && e.Code != tracer.CodeLeak // a leak is counted for each process
	s.warned[w] = true
	return repeat
}

func (s *Session) record(e tracer.Event) {
	if e.Kind == tracer.Warning && s.isRepeat(e) {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if e.Micros == 0 {
		e.Micros = int(s.elapsed.Microseconds())
	}
	if e.Kind == tracer.Deploy {
		s.secrets = cmp.Or(secretsOf(s.code.Program, s.project), s.secrets)
	}
	s.trace.Append(s.hidden(e))
	s.signals.note(e)
	if warning := s.checker.Check(e); warning != nil {
		warning.Micros = e.Micros
		s.trace.Append(s.hidden(*warning))
	}
}

func (s *Session) editTrace(edit func(*tracer.Trace)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	edit(&s.trace)
}

// Trace returns the trace so far. Later actions leave it as it is.
func (s *Session) Trace() *tracer.Trace {
	s.mu.Lock()
	defer s.mu.Unlock()
	t := s.trace.Clone()
	t.Summary.Cause, t.Summary.Result = s.secrets.Hide(t.Summary.Cause), s.hiddenResult(t.Summary.Result)
	return t
}

// Close cancels any action, closes the memo and removes the scratch folder.
func (s *Session) Close() error {
	s.close()
	s.acting.Lock()
	defer s.acting.Unlock()
	err := s.memo.disk.Close()
	_ = os.RemoveAll(s.scratch) // a file that can't be removed doesn't fail the run
	s.memo.disk, s.scratch = noDisk{}, ""
	return err
}

var readsEnvironment = regexp.MustCompile(`\benv\b|Getenv|Environ|Env\(`)

// secretsOf returns the secrets that a program can read when it runs in dir. A built-in program reads
// none, so its trace is the same in every environment.
func secretsOf(p Program, dir string) *secret.Set {
	if p.Builtin != "" || p.Path == "" && !readsEnvironment.MatchString(p.Source) {
		return nil
	}
	var folders []string
	if dir != "" {
		folders = append(folders, dir)
	}
	if p.Path != "" {
		folders = append(folders, filepath.Dir(p.Path))
	}
	return secret.Find(append(os.Environ(), secret.InDotenv(folders...)...), p.Source)
}

// hidden returns e with its secrets replaced. The memo and the child keep the real values.
func (s *Session) hidden(e tracer.Event) tracer.Event {
	hide := s.secrets.Hide
	e.Step, e.Text, e.Value, e.Stack = hide(e.Step), hide(e.Text), hide(e.Value), hide(e.Stack)
	if e.Kind == tracer.Wait || e.Kind == tracer.Woke { // it may be an event's name
		e.Code = tracer.Code(hide(string(e.Code)))
	}
	if e.Inside != nil {
		for i, v := range e.Inside.Vars {
			e.Inside.Vars[i].Value = hide(v.Value)
		}
		for i, name := range e.Inside.Path {
			e.Inside.Path[i] = hide(name)
		}
	}
	return e
}

func (s *Session) hiddenResult(result tracer.JSON) tracer.JSON {
	hidden := []byte(s.secrets.Hide(string(result)))
	if string(hidden) != string(result) && !json.Valid(hidden) { // the secret was a number
		hidden, _ = json.Marshal(string(hidden)) // a string always encodes
	}
	return tracer.JSON(hidden)
}

// revealed lets an action name a step or an event as the trace does, with $NAME in it.
func (s *Session) revealed(a Action) Action {
	reveal := s.secrets.Reveal
	a.step, a.event, a.order = reveal(a.step), reveal(a.event), slices.Clone(a.order)
	for i, step := range a.order {
		a.order[i] = reveal(step)
	}
	return a
}
