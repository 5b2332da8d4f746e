//go:build linux || darwin

package store

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"reentry/sim"
	"reentry/sim/testkit/sweep"
)

// With these set, the test binary is a writer: it prints a line as it starts
// and after each save, until it is killed or meets an error.
const pathVar, roomVar = "STORE_TEST_PATH", "STORE_TEST_ROOM"

func TestMain(m *testing.M) {
	if path := os.Getenv(pathVar); path != "" {
		fmt.Fprint(os.Stderr, writeForever(path))
		os.Exit(1)
	}
	os.Exit(m.Run())
}

func writeForever(path string) error {
	if room, _ := strconv.ParseUint(os.Getenv(roomVar), 10, 64); room > 0 {
		if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: room, Max: room}); err != nil {
			return err
		}
	}
	fmt.Println()
	m, err := Open(path)
	for err == nil {
		key := sim.Key{Repeat: len(m.serials)}
		if err = m.Save(key, sim.Record{Value: json.RawMessage(strings.Repeat("1", 4000))}); err == nil {
			fmt.Println()
		} else if _, ok := m.serials[key]; ok {
			panic("a step that was not saved is counted")
		}
	}
	return err
}

func writer(t *testing.T, path string, room int) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), os.Args[0])
	cmd.Env = append(os.Environ(), pathVar+"="+path, roomVar+"="+strconv.Itoa(room))
	return cmd
}

// startWriter returns once the writer has saved so many steps. Its kill returns
// how many it had reported by its death.
func startWriter(t *testing.T, path string, saves int) (kill func() int) {
	t.Helper()
	cmd := writer(t, path, 0)
	out, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	lines := bufio.NewScanner(out)
	for range 1 + saves {
		if !lines.Scan() {
			t.Fatal("the writer ended:", cmd.Wait())
		}
	}
	return func() int {
		must(t, cmd.Process.Kill())
		for lines.Scan() {
			saves++
		}
		_ = cmd.Wait()
		return saves
	}
}

func TestAKillLosesNoSavedStep(t *testing.T) {
	for i := 0; i < 40; i += sweep.Of(5, 1) {
		path := newPath(t)
		kill := startWriter(t, path, i/30)
		time.Sleep(time.Duration(i*i) * 10 * time.Microsecond) // spreads the kills over creating and saving
		reported := kill()
		if got := len(mustOpen(t, path).Steps); got < reported {
			t.Fatalf("%d steps are left of %d", got, reported)
		}
	}
}

func TestASecondProcessIsRefused(t *testing.T) {
	path := newPath(t)
	defer startWriter(t, path, 1)()
	wantRefusal(t, path, "another process is using it")
}

// A limit on the size of files stands in for a full disk.
func TestNoRoom(t *testing.T) {
	fill := func(path string, room int, want string) (saves int) {
		t.Helper()
		cmd := writer(t, path, room)
		var complaint strings.Builder
		cmd.Stderr = &complaint
		out, _ := cmd.Output()
		if got := complaint.String(); !strings.Contains(got, want) || !strings.Contains(got, syscall.EFBIG.Error()) {
			t.Fatalf("the writer said %q, want %q and the cause", got, want)
		}
		return len(out) - 1
	}

	path := newPath(t)
	fill(path, 6000, "cannot use")
	if files, _ := os.ReadDir(filepath.Dir(path)); len(files) > 0 {
		t.Errorf("a failed start left %v", files)
	}

	empty := fileOf(t, nil)
	fill(empty, 6000, "cannot use")
	if size := len(read(t, empty)); size > 0 {
		t.Errorf("a failed start left %d bytes in an empty file", size)
	}

	saves := fill(path, 64*os.Getpagesize(), "cannot save")
	if got := len(mustOpen(t, path).Steps); got != saves || saves == 0 {
		t.Errorf("%d steps are left of %d", got, saves)
	}
}
