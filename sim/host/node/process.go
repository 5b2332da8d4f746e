package node

import (
	"bufio"
	"bytes"
	"crypto/rand"
	"embed"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/evanw/esbuild/pkg/api"

	"reentry/sim/js"
	"reentry/sim/mock/script"
)

// Oldest is the oldest major version of Node that is supported.
const Oldest = 20

// Path returns where Node is, or a [*js.Refusal].
func Path() (string, error) {
	path, err := exec.LookPath("node")
	if err != nil {
		return "", refuse("this takes Node %d or later, and there is no node on the PATH. Install it from https://nodejs.org", Oldest)
	}
	return path, nil
}

// Version starts Node to ask for its version. Its error is a [*js.Refusal].
func Version() (string, error) {
	path, err := Path()
	if err != nil {
		return "", err
	}
	cmd := exec.Command(path, "--version")
	cmd.Env = append(os.Environ(), "NODE_OPTIONS=") // a sealed process drops some that Node refuses
	out, err := cmd.Output()
	if err != nil {
		return "", refuse("%s does not start: %v", path, err)
	}
	version := strings.TrimSpace(string(out))
	return version, checkVersion(version)
}

func checkVersion(version string) error {
	var major int
	if _, _ = fmt.Sscanf(version, "v%d", &major); major < Oldest { // what is no version stays 0
		return refuse("this takes Node %d or later, and the node on the PATH is %q. Install a newer one from https://nodejs.org", Oldest, version)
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
	busy    atomic.Bool   // an order has not been answered
	used    atomic.Bool   // it has been given a job
	bundles map[[3]string]*program

	seal      seal
	preloads  []module // that the first job is to load
	preloaded []string // the installation of the SDK that [Warm] has loaded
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
		return nil, refuse("%s does not start: %v", path, err)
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
			return refuse("Node does not start: %s", bytes.TrimSpace(p.stderr.tail))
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
	p.busy.Store(true)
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
	err = json.Unmarshal(encoded, &m)
	p.busy.Store(m.Op != "")
	return m, output, err == nil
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
	tail     []byte // may be read once the process has exited
}

func (s *errorStream) Write(text []byte) (int, error) {
	const most = 16 << 10
	s.tail = append(s.tail, text...)
	if s.tail = s.tail[max(0, len(s.tail)-most):]; s.forwards.Load() {
		_, _ = os.Stderr.Write(text) // there is nowhere to report a failure
	}
	return len(text), nil
}

//go:embed runner/*.js
var runnerFiles embed.FS

// bootstrap is all that fits on a command line. It says which Node this is, and
// evaluates the runner, which comes on standard input between its length and the marker.
const bootstrap = `((fs) => {
  fs.writeSync(1, "\n` + greeting + `" + process.version + "\n");
  const read = (size) => {
    const bytes = Buffer.alloc(size);
    for (let at = 0, got; at < size; at += got) if (!(got = fs.readSync(0, bytes, at, size - at))) process.exit(1);
    return bytes.toString();
  };
  const runner = require("vm").compileFunction(read(Number(read(8))), ["marker", "require", "nativeImport"], { filename: "reentry:runner" });
  runner(read(12), require, (url, isJSON) => import(url, isJSON ? { with: { type: "json" } } : undefined));
})(require("fs"))`

const greeting = "reentry runs on "

// runnerCode is the files of runner/ as one script.
var runnerCode = sync.OnceValue(func() []byte {
	embedded := api.Plugin{Name: "embedded", Setup: func(build api.PluginBuild) {
		build.OnResolve(api.OnResolveOptions{Filter: `^\.`}, func(args api.OnResolveArgs) (api.OnResolveResult, error) {
			if args.Namespace == "mock" || strings.Contains(args.Path, "/mock/") {
				return api.OnResolveResult{Path: path.Base(args.Path), Namespace: "mock"}, nil
			}
			return api.OnResolveResult{Path: path.Join("runner", args.Path), Namespace: "runner"}, nil
		})
		build.OnLoad(api.OnLoadOptions{Filter: ".*"}, func(args api.OnLoadArgs) (api.OnLoadResult, error) {
			text, err := map[string]embed.FS{"runner": runnerFiles, "mock": script.Files}[args.Namespace].ReadFile(args.Path)
			return api.OnLoadResult{Contents: new(string(text)), Loader: api.LoaderDefault}, err
		})
	}}
	built := api.Build(api.BuildOptions{
		Stdin: &api.StdinOptions{Contents: `import "./main.js"`}, Plugins: []api.Plugin{embedded},
		Bundle: true, Format: api.FormatCommonJS, Platform: api.PlatformNode, Banner: map[string]string{"js": `"use strict";`},
	})
	if len(built.Errors) > 0 {
		panic("the runner does not compile: " + built.Errors[0].Text)
	}
	return built.OutputFiles[0].Contents
})
