package cue

import (
	"context"
	"encoding/json"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"
)

func serve(t *testing.T, dir, place string) *Server {
	t.Helper()
	s, err := Serve(dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	s.Publish(Cue{Place: place})
	return s
}

func follow(t *testing.T, dir string) *Follower {
	t.Helper()
	f, err := Follow(dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(f.Close)
	return f
}

func patient(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	return ctx
}

func await(t *testing.T, f *Follower, place string) News {
	t.Helper()
	for ctx := patient(t); ; {
		news, err := f.Next(ctx)
		if err != nil {
			t.Fatalf("waiting for a presenter at %q: %v", place, err)
		}
		if news.Cue.Place == place && (news.From == "") == (place == "") {
			return news
		}
	}
}

func TestEitherSideMayStartFirstAndRestart(t *testing.T) {
	for name, dir := range map[string]string{
		"short": t.TempDir(),
		"long":  filepath.Join(t.TempDir(), strings.Repeat("长 path ", 15)+"end"),
	} {
		t.Run(name, func(t *testing.T) {
			f := follow(t, dir)
			s := serve(t, dir, "one")
			await(t, f, "one")
			s.Close()
			await(t, f, "")
			s = serve(t, dir, "two")
			await(t, f, "two")
			f.Close()
			s.Publish(Cue{Place: "three"})
			await(t, follow(t, dir), "three")
			s.Close()
			if left, _ := os.ReadDir(dir); len(left) > 0 {
				t.Errorf("%s was left behind", left[0].Name())
			}
		})
	}
}

func TestTheNewestPresenterIsFollowedAndAsked(t *testing.T) {
	dir := t.TempDir()
	serve(t, dir, "first")
	f := follow(t, dir)
	await(t, f, "first")
	second := serve(t, dir, "second")
	f.Ask(await(t, f, "second").From, Request{Turn: -1})
	if r, err := second.Request(patient(t)); err != nil || r.Turn != -1 {
		t.Fatalf("the presenter was asked %+v, %v", r, err)
	}
	second.Close()
	await(t, f, "first")
}

func TestAKilledPresentersSocketIsRemoved(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows names a refusal differently, and the socket is only passed over")
	}
	dir := t.TempDir()
	killed := serve(t, dir, "gone")
	_ = killed.listener.Close()
	stale := filepath.Join(dir, "z"+suffix) // the first to be tried
	if err := os.Rename(killed.path, stale); err != nil {
		t.Fatal(err)
	}
	serve(t, dir, "alive")
	await(t, follow(t, dir), "alive")
	if _, err := os.Lstat(stale); err == nil {
		t.Error("the socket is still there")
	}
}

func TestTheFolderIsClosedToOthers(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no mode bits")
	}
	dir := t.TempDir()
	if err := os.Chmod(dir, 0o777); err != nil {
		t.Fatal(err)
	}
	serve(t, dir, "")
	if info, err := os.Stat(dir); err != nil || info.Mode().Perm() != 0o700 {
		t.Errorf("the folder is %v, %v", info.Mode(), err)
	}
}

func TestASuspendedFollowerDoesNotHoldUpTheTalk(t *testing.T) {
	dir := t.TempDir()
	s, f := serve(t, dir, "start"), follow(t, dir)
	await(t, f, "start")
	suspended, err := reach(s.path, net.Dial) // which reads nothing
	if err != nil {
		t.Fatal(err)
	}
	defer suspended.Close() //nolint:errcheck // nothing was written
	for i := range 200 {
		s.Publish(Cue{Prose: strings.Repeat("x", 1<<16), Due: time.Duration(i)})
	}
	s.Publish(Cue{Place: "end"})
	await(t, f, "end")
}

func TestVersion1IsRead(t *testing.T) {
	const sample = `{"talk":"T","moved":"2026-01-02T03:04:05Z","place":"P","prose":"R","notes":"N","answer":"A","next":"X",` +
		`"began":"2026-01-02T03:00:00Z","length":600000000000,"due":60000000000}`
	var got Cue
	err := json.Unmarshal([]byte(sample), &got)
	began := time.Date(2026, 1, 2, 3, 0, 0, 0, time.UTC)
	want := Cue{"T", "P", "R", "N", "A", "", "", "X", began, 10 * time.Minute, time.Minute}
	if err != nil || got != want {
		t.Errorf("got %+v, %v", got, err)
	}
}
