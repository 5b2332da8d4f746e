package cue

import (
	"context"
	"encoding/json"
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
	s.Publish(Cue{Place: place, Moved: time.Unix(0, 0)})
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

func await(t *testing.T, f *Follower, presenters int, place string) News {
	t.Helper()
	for ctx := patient(t); ; {
		news, err := f.Next(ctx)
		if err != nil {
			t.Fatalf("waiting for %d presenters at %q: %v", presenters, place, err)
		}
		if news.Presenters == presenters && news.Cue.Place == place {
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
			await(t, f, 1, "one")
			s.Close()
			await(t, f, 0, "")
			s = serve(t, dir, "two")
			await(t, f, 1, "two")
			f.Close()
			s.Publish(Cue{Place: "three"})
			await(t, follow(t, dir), 1, "three")
			s.Close()
			if left, _ := os.ReadDir(dir); len(left) > 0 {
				t.Errorf("%s was left behind", left[0].Name())
			}
		})
	}
}

func TestThePresenterThatMovedLastIsFollowedAndAsked(t *testing.T) {
	dir := t.TempDir()
	first, second, f := serve(t, dir, "a"), serve(t, dir, "b"), follow(t, dir)
	second.Publish(Cue{Place: "second", Moved: time.Unix(1, 0)})
	await(t, f, 2, "second")
	first.Publish(Cue{Place: "first", Moved: time.Unix(2, 0)})
	f.Ask(await(t, f, 2, "first").From, Request{Turn: -1})
	if r, err := first.Request(patient(t)); err != nil || r.Turn != -1 {
		t.Fatalf("the presenter was asked %+v, %v", r, err)
	}
	first.Close()
	await(t, f, 1, "second")
}

func TestAKilledPresentersSocketIsRemoved(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows names a refusal differently, and the socket is only passed over")
	}
	dir := t.TempDir()
	killed := serve(t, dir, "gone")
	_ = killed.listener.Close()
	stale := filepath.Join(dir, "0"+suffix) // the first to be tried
	if err := os.Rename(killed.path, stale); err != nil {
		t.Fatal(err)
	}
	serve(t, dir, "alive")
	await(t, follow(t, dir), 1, "alive")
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
	await(t, f, 1, "start")
	f.mu.Lock()
	for i := range 200 {
		s.Publish(Cue{Prose: strings.Repeat("x", 1<<16), Due: time.Duration(i)})
	}
	s.Publish(Cue{Place: "end"})
	f.mu.Unlock()
	await(t, f, 1, "end")
}

func TestVersion1IsRead(t *testing.T) {
	const sample = `{"talk":"T","moved":"2026-01-02T03:04:05Z","place":"P","prose":"R","notes":"N","answer":"A","next":"X",` +
		`"began":"2026-01-02T03:00:00Z","length":600000000000,"due":60000000000}`
	var got Cue
	err := json.Unmarshal([]byte(sample), &got)
	began := time.Date(2026, 1, 2, 3, 0, 0, 0, time.UTC)
	want := Cue{"T", began.Add(245 * time.Second), "P", "R", "N", "A", "", "", "X", began, 10 * time.Minute, time.Minute}
	if err != nil || got != want {
		t.Errorf("got %+v, %v", got, err)
	}
}
