package node

import (
	"bufio"
	"bytes"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"reentry/sim/js"
)

// Oldest is the oldest major version of Node that is supported.
const Oldest = 20

// Path returns where Node is, or a [*Refusal].
func Path() (string, error) {
	path, err := exec.LookPath("node")
	if err != nil {
		return "", &Refusal{Text: fmt.Sprintf("this takes Node %d or later, and there is no node on the PATH. Install it from https://nodejs.org", Oldest)}
	}
	return path, nil
}

// Version starts Node to ask for its version. Its error is a [*Refusal].
func Version() (string, error) {
	path, err := Path()
	if err != nil {
		return "", err
	}
	out, err := exec.Command(path, "--version").Output()
	if err != nil {
		return "", &Refusal{Text: fmt.Sprintf("%s does not start: %v", path, err)}
	}
	version := strings.TrimSpace(string(out))
	return version, checkVersion(version)
}

func checkVersion(version string) error {
	var major int
	if _, _ = fmt.Sscanf(version, "v%d", &major); major < Oldest { // what is no version stays 0
		return &Refusal{Text: fmt.Sprintf("this takes Node %d or later, and the node on the PATH is %q. Install a newer one from https://nodejs.org", Oldest, version)}
	}
	return nil
}

// A process is a running Node. Its standard input and output carry JSON lines.
// Each that it sends begins with the marker, and all else is output.
type process struct {
	cmd     *exec.Cmd
	in      io.WriteCloser
	out     *bufio.Reader
	stderr  errorStream
	marker  []byte
	version string        // empty until it is greeted
	exited  chan struct{} // closed once it has
	busy    atomic.Bool   // a call has not been answered
	bundles map[[3]string]*program

	seal      seal
	preloads  []preload // that the first job is to load
	preloaded []string  // the installation of the SDK that [Warm] has loaded
}

// keptProcess is the process of the last run that asked to keep one.
var keptProcess atomic.Pointer[process]

// Dismiss ends the Node that [Options.Stays] has kept, if there is one.
func Dismiss() {
	if p := keptProcess.Swap(nil); p != nil {
		p.end()
	}
}

func takeProcess(stays bool, s seal) (*process, error) {
	if p := keptProcess.Load(); stays && p != nil {
		if p.seal == s && p.finishAbandoned() && p.reset() {
			return p, nil
		}
		Dismiss()
	}
	if p := warmed.Swap(nil); p != nil {
		if p.seal == s && p.finishAbandoned() {
			return p, nil
		}
		p.end()
	}
	p, err := start(s)
	if stays {
		keptProcess.Store(p) // at once, since a job that is abandoned never returns
	}
	return p, err
}

func start(s seal) (*process, error) {
	path, err := Path()
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(path, "--experimental-vm-modules", "--experimental-import-meta-resolve", "--trace-sigint", "-e", bootstrap)
	preloads, err := s.apply(cmd)
	if err != nil {
		return nil, err
	}
	out, nodeOut, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer func() { _ = nodeOut.Close() }() // Node has its own
	p := &process{
		cmd: cmd, seal: s, preloads: preloads,
		out: bufio.NewReaderSize(out, 64<<10), marker: []byte(rand.Text()[:12]), exited: make(chan struct{}), bundles: map[[3]string]*program{},
	}
	p.cmd.Stdout, p.cmd.Stderr, p.cmd.WaitDelay = nodeOut, &p.stderr, 100*time.Millisecond
	if p.in, err = p.cmd.StdinPipe(); err == nil {
		err = p.cmd.Start()
	}
	if err != nil {
		_ = out.Close()
		return nil, &Refusal{Text: fmt.Sprintf("%s does not start: %v", path, err)}
	}
	go func() {
		_ = p.cmd.Wait() // the result is in cmd.ProcessState
		close(p.exited)
		// A process that it started may hold the pipe open forever.
		time.AfterFunc(time.Second, func() { _ = out.Close() })
	}()
	return p, nil
}

// bundleOf bundles a file once for all the jobs of a process.
func (p *process) bundleOf(opts js.Options) (b *program, err error) {
	key := [...]string{opts.File, opts.Path, opts.Source}
	if b = p.bundles[key]; b == nil {
		b, err = newProgram(opts)
		p.bundles[key] = b
	}
	return b, err
}

// greet waits for a new process to start, and gives it the runner.
func (p *process) greet() error {
	if p.version != "" {
		return nil
	}
	runner := runnerCode()
	for found := false; !found; {
		line, err := p.out.ReadString('\n')
		if err != nil {
			if _, err := Version(); err != nil {
				return err
			}
			p.end()
			return &Refusal{Text: "Node does not start: " + strings.TrimSpace(p.stderr.String())}
		}
		p.version, found = strings.CutPrefix(strings.TrimSpace(line), greeting)
	}
	if err := checkVersion(p.version); err != nil {
		p.end()
		return err
	}
	p.stderr.forwards.Store(true)
	_, _ = fmt.Fprintf(p.in, "%08d%s%s", len(runner), runner, p.marker) // if it has died, its output ends
	return nil
}

// A message is what Node sends: a reply, if it has no Op.
type message struct {
	Op   string
	Args json.RawMessage
	Asks bool // it waits for an answer
	Dry  bool // in place of a reply: nothing is left to wake the event loop
}

// An order is what Node is sent: an answer, if it has no Op.
type order struct {
	Op        string `json:"op,omitempty"`
	Args      any    `json:"args"`                // whatever that op takes
	Skew      int64  `json:"skew"`                // how many milliseconds Date is ahead
	Deep      bool   `json:"deep,omitempty"`      // whole stacks are wanted
	Abandoned bool   `json:"abandoned,omitempty"` // the job that asked is over
}

func (p *process) send(o order) {
	_ = json.NewEncoder(p.in).Encode(o) // if it has died, its output ends
}

// receive returns the next message, with any output that came before it. It
// reports false once there will be no more.
func (p *process) receive() (m message, output []byte, ok bool) {
	line, err := p.out.ReadBytes('\n')
	output, encoded, marked := bytes.Cut(line, p.marker)
	if !marked {
		return message{Op: "output"}, output, err == nil
	}
	return m, output, json.Unmarshal(encoded, &m) == nil
}

// finishAbandoned waits until the process has finished an abandoned job's last order,
// and reports whether it can take another job.
func (p *process) finishAbandoned() bool {
	const timeout = 100 * time.Millisecond // about what a new one costs
	select {
	case <-p.exited:
		return false
	default:
	}
	deadline := time.AfterFunc(timeout, p.kill)
	for p.busy.Load() {
		m, _, ok := p.receive()
		switch {
		case !ok:
			return false
		case m.Asks:
			p.send(order{Abandoned: true})
		case m.Op == "":
			p.busy.Store(false)
		}
	}
	return deadline.Stop()
}

// reset has the runner undo what the last job did to the process, and reports whether it could.
func (p *process) reset() bool {
	const timeout = 2 * time.Second // what that job left running may never yield
	defer time.AfterFunc(timeout, p.kill).Stop()
	return p.version == "" || string(p.do("reset", nil)) == "true"
}

// stopOn interrupts Node when stop is closed, so that it prints its stack.
func (p *process) stopOn(stop <-chan struct{}) (end func()) {
	ended := make(chan struct{})
	go func() {
		select {
		case <-stop:
			p.stderr.forwards.Store(false)
			_ = p.cmd.Process.Signal(os.Interrupt) // where there is no such signal, it is killed
			time.AfterFunc(500*time.Millisecond, p.kill)
		case <-ended:
		}
	}()
	return func() { close(ended) }
}

func (p *process) kill() { _ = p.cmd.Process.Kill() } // it may be gone already

func (p *process) end() {
	p.kill()
	<-p.exited
}

// An errorStream keeps the end of what Node itself writes to stderr, such as a fatal error.
type errorStream struct {
	forwards atomic.Bool

	mu   sync.Mutex
	tail []byte
}

func (s *errorStream) Write(text []byte) (int, error) {
	const most = 16 << 10
	s.mu.Lock()
	defer s.mu.Unlock()
	s.tail = append(s.tail, text...)
	if s.tail = s.tail[max(0, len(s.tail)-most):]; s.forwards.Load() {
		_, _ = os.Stderr.Write(text) // there is nowhere to report a failure
	}
	return len(text), nil
}

func (s *errorStream) String() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return string(s.tail)
}
