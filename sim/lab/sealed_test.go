package lab_test

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"reentry/sim/lab"
	"reentry/sim/testkit/sweep"
	"reentry/tracer"
)

// outside has a line for each event about the world outside the process, and for each print.
func outside(t *testing.T, spec lab.Spec) string {
	t.Helper()
	l := sharedLab()
	if lab.Language(spec.Program.File) == "js" {
		l.Self = hostBinary(t)
	}
	trace, err := l.Run(t.Context(), spec)
	if err != nil {
		t.Fatal(err)
	}
	if trace.Summary.Outcome != tracer.Completed {
		t.Errorf("it ended as %s: %s", trace.Summary.Outcome, trace.Summary.Cause)
	}
	lines := "\n"
	for _, e := range trace.All() {
		if e.Kind == tracer.Blocked || e.Kind == tracer.Request || e.Kind == tracer.Effect || e.Kind == tracer.Print {
			lines += strings.Join(strings.Fields(fmt.Sprintln(e.Line, e.Kind, e.State, e.Text, e.Step, e.Value)), " ") + "\n"
		}
	}
	return lines
}

func countingServer(t *testing.T) (address string, connections *atomic.Int32) {
	server, connections := httptest.NewUnstartedServer(http.NotFoundHandler()), new(atomic.Int32)
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			connections.Add(1)
		}
	}
	server.Start()
	t.Cleanup(server.Close)
	return server.Listener.Addr().String(), connections
}

func TestASealedProgramOpensNoConnection(t *testing.T) {
	t.Parallel()
	address, connections := countingServer(t)
	source := strings.ReplaceAll(`package w
import ("crypto/tls"; "fmt"; "io"; n "net"; "net/http"; "net/http/httptest"; "net/smtp"; "os/exec"; "reentry/sim")
var dial = n.Dial
var _, early = dial("tcp", "HERE")
func init() { http.Get("http://HERE/init") }
type own struct{ http.Transport }
func Workflow(ctx *sim.Context) error {
	_, err := sim.Step(ctx, "s", func() (int, error) {
		(&http.Client{Transport: new(own)}).Post("http://HERE/own?a=1", "", nil)
		http.DefaultTransport.(*http.Transport).Clone().DialContext(nil, "tcp", "HERE")
		tls.DialWithDialer(&n.Dialer{}, "tcp", "HERE", nil)
		smtp.SendMail("HERE", nil, "me", nil, nil)
		fmt.Println(early, exec.Command("go", "version").Run())
		server := httptest.NewServer(http.NotFoundHandler())
		defer server.Close()
		answer, err := server.Client().Get(server.URL)
		body, _ := io.ReadAll(answer.Body)
		fmt.Print(string(body))
		return 0, err
	})
	return err
}`, "HERE", address)
	got := outside(t, lab.Spec{Program: lab.Program{File: "w.go", Source: source}, Simulation: &lab.Simulation{}})
	if got = strings.ReplaceAll(got, address, "HERE"); connections.Load() != 0 || got != `
4 blocked connection HERE
5 request read GET http://HERE/init null
9 request write POST http://HERE/own?a=1 s
9 effect done POST http://HERE/own?a=1 s
10 blocked connection HERE
11 blocked connection HERE
12 blocked connection HERE
13 blocked program go
13 print reentry blocked a connection (HERE): verify opens none without --allow-local reentry did not start go: verify starts no program without --allow-local
18 print 404 page not found
` {
		t.Errorf("the server had %d connections, and the trace has %s", connections.Load(), got)
	}
}

func TestARequestThatWritesIsAnEffect(t *testing.T) {
	sweep.Only(t)
	address, connections := countingServer(t)
	program := lab.Program{File: "w.go", Source: `package w
import ("net/http"; "reentry/sim")
func send(method, key string) (int, error) {
	request, _ := http.NewRequest(method, "http://` + address + `/a", nil)
	request.Header.Set("Idempotency-Key", key)
	request.Close = true
	answer, err := http.DefaultClient.Do(request)
	return answer.StatusCode, err
}
func Workflow(ctx *sim.Context) error {
	send("POST", "")
	_, err := sim.Step(ctx, "s", func() (int, error) { send("GET", ""); send("PUT", "k"); return send("PUT", "k") })
	return err
}`}
	for _, simulation := range []*lab.Simulation{nil, {Local: true}} {
		got := strings.ReplaceAll(outside(t, lab.Spec{Program: program, Simulation: simulation}), "http://"+address, "")
		if sent := connections.Swap(0); sent != 5 || got != `
7 effect done POST /a
7 effect done PUT /a s k
7 effect ignored PUT /a s k
7 effect done POST /a
` {
			t.Errorf("the server had %d requests, and the trace has %s", sent, got)
		}
	}
}

func TestASealedProgramWritesOnlyCopies(t *testing.T) {
	t.Parallel()
	project := t.TempDir()
	for _, name := range []string{"log", "old", "in/a", "in/b"} {
		path := filepath.Join(project, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(name), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	spec := lab.Spec{Dir: project, Durable: true, Simulation: &lab.Simulation{}, Program: lab.Program{File: "w.go", Source: `package w
import ("errors"; "fmt"; "io/fs"; "io/ioutil"; "os"; "path/filepath"; "reentry/sim")
func Workflow(ctx *sim.Context) error {
	_, err := sim.Step(ctx, "write", func() (int, error) {
		log, _ := os.OpenFile("log", os.O_APPEND|os.O_WRONLY, 0)
		log.WriteString("+" + log.Name())
		remove := os.Remove; os.Create("no/folder")
		moved := errors.Join(remove("old"), os.Rename("in", "out"), os.MkdirAll("in/new", 0o700))
		draft, _ := os.CreateTemp("", "draft")
		return 0, errors.Join(moved, draft.Close(), os.Rename(draft.Name(), "out/b"), ioutil.WriteFile("in/new/c", []byte("c"), 0o600))
	})
	sim.Step(ctx, "read", func() (int, error) {
		filepath.WalkDir(".", func(path string, _ fs.DirEntry, _ error) error {
			text, _ := os.ReadFile(path)
			fmt.Print(filepath.ToSlash(path), "=", string(text), " ")
			return nil
		})
		_, gone := os.Stat("old")
		fmt.Println(os.IsNotExist(gone), os.Remove("out") != nil, os.IsExist(os.Mkdir("log", 0o700)))
		return 0, nil
	})
	return err
}`}}
	for range 2 { // the second session finds the files as they were
		if got := outside(t, spec); got != `
5 blocked write log
8 blocked write old
8 blocked write in
8 blocked write out
8 blocked write in
8 blocked write in/new
10 blocked write in/new/c
15 print .= in= in/new= in/new/c=c log=log+log out= out/a=in/a out/b= true true true
` {
			t.Errorf("the trace has %s", got)
		}
	}
	if entries, _ := os.ReadDir(project); fmt.Sprint(entries) != "[d in/ - log - old]" {
		t.Errorf("the project has %v", entries)
	}
}

func TestWhatCannotBeBlockedIsRefused(t *testing.T) {
	t.Parallel()
	// Each comment has what its line's problem must name.
	for _, source := range []string{`package w
import ("os"; system "os"; "plugin"; "syscall"; _ "unsafe")
import . "os" // dot import of "os"
var _ = Remove
var _ = syscall.Unlink // syscall.Unlink
var _ = system.OpenRoot // os.OpenRoot
var _ = os.Stdout.Chmod // os.Stdout.Chmod
var _ = map[any]int{&os.Process{}: 1} // os.Process
var _ = plugin.Open // plugin.Open
//go:linkname Main
func Main() {}`, `package w; import "net"; func Main() {} /* it compiles only without the guard */
var _ = new(net.Dialer).DialTCP // DialTCP`} {
		_, err := sharedLab().Open(t.Context(), lab.Spec{Program: lab.Program{File: "w.go", Source: source}, Simulation: &lab.Simulation{}})
		for i, line := range strings.Split(source, "\n") {
			_, named, refused := strings.Cut(strings.TrimSuffix(line, " Main"), "//")
			problem := fmt.Sprintf(`(?m)^w\.go:%d:.*%s.*--allow-local`, i+1, regexp.QuoteMeta(strings.TrimSpace(named)))
			if regexp.MustCompile(problem).MatchString(fmt.Sprint(err)) != refused {
				t.Errorf("%s gave %v", line, err)
			}
		}
	}
	misspelled := lab.Spec{Program: workflowOf(`os.Writefile("a")`), Simulation: &lab.Simulation{}}
	if _, err := sharedLab().Open(t.Context(), misspelled); !strings.Contains(fmt.Sprint(err), "undefined: os.Writefile") {
		t.Errorf("a misspelled name gave %v", err)
	}
}

func TestAFetchThatWritesIsAnEffectOnGoja(t *testing.T) {
	spec := lab.Spec{Simulation: &lab.Simulation{}, Program: lab.Program{File: "w.js", Source: `export default async (step) => {
	await step.run("s", () => fetch("/a", { method: "post", headers: { "idempotency-Key": "k" } }).then(() => fetch("/b")).then(() => 1));
}`}}
	if got := outside(t, spec); got != "\n2 request write POST /a s\n2 effect done POST /a s k\n2 request read GET /b s {}\n" {
		t.Errorf("the trace has %s", got)
	}
}
