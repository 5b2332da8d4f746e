package verify_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"reentry/sim/testkit/sweep"
	"reentry/sim/verify"
	"reentry/tracer"
)

const keyless = `async function workflow(step) { await step.run("charge", () => effect("charge")) }`

func TestCancellingKeepsWhatWasFound(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	opts := optionsFor("w.js", keyless)
	opts.Tried = func(cell verify.Cell) {
		if len(cell.Codes) > 0 {
			cancel()
		}
	}
	report, err := verify.Run(ctx, opts)
	if !errors.Is(err, context.Canceled) || len(report.Findings) != 1 || report.Findings[0].Code != tracer.CodeRepeatedEffect {
		t.Errorf("got %+v and %v", report, err)
	}
}

func TestFetchSendsNothing(t *testing.T) {
	t.Parallel()
	opts := optionsFor("w.js", `async function workflow(step) {
		await step.run("post", async () => { if (!(await fetch("https://bank.invalid/charge", { method: "post" })).ok) throw "refused" })
	}`)
	opts.Budget = time.Nanosecond // the baseline is enough
	if r := verified(t, opts); !slices.Equal(r.Notes, []string{"Mocks answered these calls: POST https://bank.invalid/charge."}) || r.Coverage.Ending != "" {
		t.Errorf("got %+v", r)
	}
}

// The workflow tells a server on this machine which process and folder it has. It
// also sees that the guard is in place, whose own test has a mock dialer.
func TestSchedulesLeaveNothingBehind(t *testing.T) {
	sweep.Only(t)
	if runtime.GOOS == "windows" {
		t.Skip("it needs a system with signals")
	}
	t.Parallel()
	var mu sync.Mutex
	var heard []string
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		mu.Lock()
		defer mu.Unlock()
		heard = append(heard, string(body))
	}))
	defer server.Close()
	opts := optionsFor("w.go", fmt.Sprintf(`func Workflow(ctx *sim.Context) error {
		_, err := sim.Step(ctx, "report", func() (bool, error) {
			dir, _ := os.Getwd()
			_, err := http.Post(%q, "", strings.NewReader(fmt.Sprint(os.Getpid(), " ", dir)))
			dial := reflect.ValueOf(http.DefaultTransport.(*http.Transport).DialContext).Pointer()
			if !strings.Contains(runtime.FuncForPC(dial).Name(), "hook/offline.") {
				panic("no guard")
			}
			return true, err
		})
		if err != nil {
			for { time.Sleep(time.Millisecond); fmt.Println("stuck") }
		}
		return nil
	}`, server.URL))
	opts.Limits.Output, opts.Local = 60, true
	c := verified(t, opts).Coverage
	if c.Stopped == 0 || c.Complete() || c.Ending != "" {
		t.Errorf("%v; it ended as %q", c, c.Ending)
	}
	folders := map[string]bool{}
	mu.Lock()
	defer mu.Unlock()
	for _, said := range heard {
		number, folder, _ := strings.Cut(said, " ")
		folders[folder] = true
		pid, _ := strconv.Atoi(number)
		if process, err := os.FindProcess(pid); err == nil && process.Signal(syscall.Signal(0)) == nil {
			t.Errorf("process %d is left", pid)
		}
		if _, err := os.Stat(folder); err == nil {
			t.Errorf("%s is left", folder)
		}
	}
	if len(folders) < c.ByFault[verify.MovedClock] || len(folders) < 2 {
		t.Errorf("%d folders for %v", len(folders), c)
	}
}

func TestTheBudgetEndsTheSearch(t *testing.T) {
	t.Parallel()
	opts := optionsFor("w.js", keyless)
	opts.Budget = time.Nanosecond
	if r := verified(t, opts); r.Coverage.Complete() || !strings.Contains(r.Summary(), "raise --budget") {
		t.Error(r.Summary())
	}
}
