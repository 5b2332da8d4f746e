package store

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"reentry/sim"
	"reentry/sim/internal/wire"
)

type step struct {
	key    sim.Key
	record sim.Record
}

var (
	noon        = time.Date(2026, 4, 7, 12, 0, 0, 0, time.UTC)
	sampleSteps = []step{
		{sim.Key{ID: "fetch"}, sim.Record{Value: json.RawMessage(`[1,2,3]`)}},
		{sim.Key{ID: "fetch", Repeat: 1}, sim.Record{Value: json.RawMessage(`"<订单>"`)}},
		{sim.Key{ID: "charge"}, sim.Record{Failed: true, Error: "card declined"}},
		{sim.Key{ID: "approval"}, sim.Record{Until: noon}},
	}
	sampleState = wire.State{Ahead: 72 * time.Hour, Inbox: []sim.Signal{{Name: "approved", Value: json.RawMessage(`true`), At: noon}}}
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func mustOpen(t testing.TB, path string) *Memo {
	t.Helper()
	m, err := Open(path)
	must(t, err)
	t.Cleanup(func() { must(t, m.Close()) })
	return m
}

func newPath(t testing.TB) string { return filepath.Join(t.TempDir(), "memo.db") }

// saved returns the path of a closed memo that holds steps and sampleState.
func saved(t testing.TB, steps []step) string {
	t.Helper()
	m := mustOpen(t, newPath(t))
	m.db.NoSync = true
	for _, s := range steps {
		must(t, m.Save(s.key, s.record))
	}
	must(t, m.SaveState(sampleState))
	must(t, m.Close())
	return m.path
}

func stepsOf(m *Memo) (steps []step) {
	for _, s := range m.Steps {
		steps = append(steps, step{s.Key, s.Record})
	}
	return steps
}

func wantContents(t *testing.T, m *Memo, steps []step) {
	t.Helper()
	if got := stepsOf(m); !reflect.DeepEqual(got, steps) {
		t.Fatalf("steps = %.300v, want %.300v", got, steps)
	}
	if got := m.State; !reflect.DeepEqual(got, sampleState) {
		t.Fatalf("state = %v, want %v", got, sampleState)
	}
}

func TestAnyStepSurvivesExactly(t *testing.T) {
	steps := sampleSteps
	for _, id := range []string{"", "\xff", "\xfe", "a\x00b", strings.Repeat("long", 1<<15)} {
		steps = append(steps, step{sim.Key{ID: id}, sim.Record{Value: json.RawMessage(`{ "a": 1.0 }`), Error: id}})
	}
	m := mustOpen(t, saved(t, steps))
	wantContents(t, m, steps)
}

func TestSavingAgainReplacesTheStep(t *testing.T) {
	m := mustOpen(t, saved(t, sampleSteps))
	again := step{sampleSteps[0].key, sim.Record{Value: json.RawMessage(`4`)}}
	must(t, m.Save(again.key, sim.Record{}))
	must(t, m.Save(again.key, again.record))
	want := append(append([]step{}, sampleSteps[1:]...), again)
	must(t, m.Close())
	wantContents(t, mustOpen(t, m.path), want)
}

func unpacked(t *testing.T, sample string) (path string, data []byte) {
	t.Helper()
	packed, err := os.ReadFile(filepath.Join("testdata", sample))
	must(t, err)
	r, err := gzip.NewReader(bytes.NewReader(packed))
	must(t, err)
	data, err = io.ReadAll(r)
	must(t, err)
	path = newPath(t)
	must(t, os.WriteFile(path, data, 0o600))
	return path, data
}

func TestVersion1OpensAndChangesOnlyWithAWrite(t *testing.T) {
	path, before := unpacked(t, "v1.db.gz")
	ordered := slices.Clone(sampleSteps)
	for i := range 3 {
		ordered[i].record.Order = i + 1
	}
	m := mustOpen(t, path)
	wantContents(t, m, ordered)
	must(t, m.Close())
	if after, _ := os.ReadFile(path); !bytes.Equal(before, after) {
		t.Error("reading it changed it")
	}

	m = mustOpen(t, path)
	must(t, m.AddEffect(sim.Entry{Name: "mail"}))
	must(t, m.Close())
	m = mustOpen(t, path)
	wantContents(t, m, ordered)
	if m.version != 2 || len(m.Effects) != 1 {
		t.Errorf("version %d, with the effects %v", m.version, m.Effects)
	}
}

func TestVersion2OpensAndIsWhatIsWritten(t *testing.T) {
	steps := []step{
		{sim.Key{ID: "wait"}, sim.Record{Failed: true, Error: "stopped", At: noon, Order: 4, Cancelled: true}},
		{sim.Key{ID: "refund"}, sim.Record{Until: noon, Attempts: 2, AfterCancel: true}},
	}
	state := wire.State{Input: json.RawMessage(`{"id":7}`), Cancelled: noon}
	effects := []sim.Entry{{Name: "charge", Key: "\xff"}, {Name: "mail"}, {Name: "mail"}}
	written := mustOpen(t, saved(t, steps))
	must(t, written.SaveState(state))
	for _, e := range effects {
		must(t, written.AddEffect(e))
	}
	must(t, written.Close())
	sample, _ := unpacked(t, "v2.db.gz")
	for _, path := range []string{written.path, sample} {
		m := mustOpen(t, path)
		if !reflect.DeepEqual(stepsOf(m), steps) || !reflect.DeepEqual(m.State, state) || !slices.Equal(m.Effects, effects) {
			t.Errorf("%s has %+v", path, m.Contents)
		}
	}
}
