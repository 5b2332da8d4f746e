package watch

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func write(path string) error { return os.WriteFile(path, []byte("text"), 0o600) }

func open(t *testing.T, watch func(string) (*Watcher, error), path string) *Watcher {
	t.Helper()
	w, err := watch(path)
	must(t, err)
	t.Cleanup(func() { must(t, w.Close()) })
	return w
}

func oneFile(path string) (*Watcher, error) {
	return Files(filepath.Dir(path), func() []string { return []string{path} })
}

func wait(w *Watcher, patience time.Duration) error {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	return w.Wait(ctx)
}

// sees also takes whatever else the save set off, so that it cannot stand in
// for the next one.
func sees(t *testing.T, w *Watcher, save ...error) {
	t.Helper()
	must(t, save...)
	must(t, wait(w, time.Minute))
	for wait(w, 3*quiet) == nil {
	}
}

func TestEveryWayOfSavingIsSeenAgainAndAgain(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "工作 flow.go")
	w := open(t, oneFile, path)
	for range 3 {
		sees(t, w, write(path))
		sees(t, w, write(path+".tmp"), os.Rename(path+".tmp", path))
		sees(t, w, os.Rename(path, path+"~"), write(path), os.Remove(path+"~"))
		sees(t, w, os.Remove(path))
	}
}

func TestALinkIsFollowedWhereverItComesToPoint(t *testing.T) {
	t.Parallel()
	link := filepath.Join(t.TempDir(), "link.go")
	first, second := filepath.Join(t.TempDir(), "first.go"), filepath.Join(t.TempDir(), "second.go")
	must(t, write(first), write(second))
	if err := os.Symlink(first, link); err != nil {
		t.Skip("no symbolic links here:", err)
	}
	w := open(t, oneFile, link)
	sees(t, w, write(first))
	sees(t, w, os.Remove(first))
	sees(t, w, write(first))
	sees(t, w, os.Remove(link), os.Symlink(second, link))
	sees(t, w, write(second))
}

func TestATreeTakesInNewFolders(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	w := open(t, Tree, root)
	deep := filepath.Join(root, "lesson", "scenario")
	sees(t, w, os.MkdirAll(deep, 0o700))
	sees(t, w, write(filepath.Join(deep, "workflow.go")))
	sees(t, w, os.RemoveAll(filepath.Join(root, "lesson")))
}

func TestOtherFilesAreNoSave(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	file, tree := open(t, oneFile, filepath.Join(dir, "a.go")), open(t, Tree, dir)
	must(t, write(filepath.Join(dir, ".a.go.swp")), write(filepath.Join(dir, "a.go~")))
	for _, w := range []*Watcher{file, tree} {
		if err := wait(w, 10*quiet); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("Wait = %v, want it still to be waiting", err)
		}
	}
}

func TestCloseEndsAWait(t *testing.T) {
	t.Parallel()
	w := open(t, Tree, t.TempDir())
	go w.Close() //nolint:errcheck // checked by the cleanup
	if err := wait(w, time.Minute); err == nil || errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("Wait = %v, want it to say that the watcher is closed", err)
	}
}
