package progress

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"reentry/lessons"
)

func sampleCourse(t *testing.T) *lessons.Course {
	t.Helper()
	c, err := lessons.Load("../testdata/v1", "")
	must(t, err)
	return c
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func contents(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return string(data)
}

// homeWith returns a home in which the sample pack's progress file holds data.
func homeWith(t *testing.T, data string) (home, path string) {
	t.Helper()
	home = t.TempDir()
	path = filepath.Join(home, "progress", "pack-sample.json")
	must(t, os.Mkdir(filepath.Dir(path), 0o777))
	must(t, os.WriteFile(path, []byte(data), 0o666))
	return home, path
}

// study makes the progress that the version 1 sample holds.
func study(s *Store, c *lessons.Course) {
	l := c.Lessons[0]
	s.Visit(l, 0)
	s.Predict(l.Beats[0].Ask, 1)
	s.Visit(l, 1)
	s.ShowHints(l.Exercises[0], 1)
	s.Pass(l.Exercises[0])
}

func studied(s *Store, c *lessons.Course) bool {
	l := c.Lessons[0]
	option, predicted := s.Predicted(l.Beats[0].Ask)
	return s.Last(c) == l && s.Place(l) == 1 && s.Seen(l) == 2 && predicted && option == 1 &&
		s.Passed(l.Exercises[0]) && s.Hints(l.Exercises[0]) == 1
}

func TestProgressOutlastsTheProgram(t *testing.T) {
	c, home := sampleCourse(t), t.TempDir()
	s := Open(home, c)
	if _, predicted := s.Predicted(c.Lessons[0].Beats[0].Ask); predicted || s.Last(c) != nil || s.Notice() != "" {
		t.Error("a new learner has progress")
	}
	study(s, c)
	must(t, s.Save())
	if !studied(Open(home, c), c) {
		t.Error("it was lost")
	}
	other := *c
	other.Pack = ""
	if Open(home, &other).Last(c) != nil {
		t.Error("the built-in course shares a pack's progress")
	}
}

func TestVersion1Opens(t *testing.T) {
	c, v1 := sampleCourse(t), contents(t, "testdata/v1.json")
	for _, data := range []string{v1, "\uFEFF" + strings.ReplaceAll(v1, "\n", "\r\n\r\n")} {
		home, _ := homeWith(t, data)
		if s := Open(home, c); !studied(s, c) || s.Notice() != "" {
			t.Errorf("it was misread: %s", s.Notice())
		}
	}
}

func TestAGuessFollowsItsOption(t *testing.T) {
	c := sampleCourse(t)
	s, ask := Open("", c), c.Lessons[0].Beats[0].Ask
	s.Predict(ask, 1)
	slices.Reverse(ask.Options)
	if option, ok := s.Predicted(ask); option != 0 || !ok {
		t.Errorf("got %d, %v after the options changed places", option, ok)
	}
}

func TestADamagedFileIsSetAside(t *testing.T) {
	c, v1 := sampleCourse(t), contents(t, "testdata/v1.json")
	home, path := homeWith(t, "")
	for i, damaged := range []string{
		"", "\x00\x00", v1[:len(v1)/2], "null", `{"format": "other", "version": 1}`,
		`{"format": "reentry-progress", "version": 1, "lessons": null}`,
		`{"format": "reentry-progress", "version": 1, "lessons": 3}`,
	} {
		must(t, os.WriteFile(path, []byte(damaged), 0o666))
		s, aside := Open(home, c), fmt.Sprintf("%s.%d.damaged", path, i+1)
		study(s, c)
		must(t, s.Save())
		if !strings.Contains(s.Notice(), aside) || contents(t, aside) != damaged || !studied(Open(home, c), c) {
			t.Errorf("with %q the notice is %q", damaged, s.Notice())
		}
	}
}

func TestDamageWhileOpenLosesNothing(t *testing.T) {
	c := sampleCourse(t)
	home, path := homeWith(t, contents(t, "testdata/v1.json"))
	s := Open(home, c)
	must(t, os.WriteFile(path, []byte("{"), 0o666))
	must(t, s.Save())
	if !studied(Open(home, c), c) {
		t.Error("what was in memory was not written back")
	}
}

func TestANewerFileIsLeft(t *testing.T) {
	const newer = `{"format": "reentry-progress", "version": 2, "lessons": []}`
	c := sampleCourse(t)
	home, path := homeWith(t, newer)
	s := Open(home, c)
	study(s, c)
	if s.Save() == nil || !strings.Contains(s.Notice(), "version 2") || contents(t, path) != newer || !studied(s, c) {
		t.Errorf("the notice is %q, and the file holds %s", s.Notice(), contents(t, path))
	}
}

func TestAHomeThatCannotBeWritten(t *testing.T) {
	c := sampleCourse(t)
	home, path := homeWith(t, contents(t, "testdata/v1.json"))
	obstacle := filepath.Join(filepath.Dir(path), ".lock") // unlike a permission, it stops root too
	must(t, os.Mkdir(obstacle, 0o777))
	s, l := Open(home, c), c.Lessons[0]
	if !studied(s, c) || !strings.Contains(s.Notice(), "can't be saved") {
		t.Errorf("the notice is %q; want the old progress, and a warning", s.Notice())
	}
	s.Visit(l, 3)
	if s.Save() == nil || s.Place(l) != 3 {
		t.Error("want an error, and progress in memory")
	}
	must(t, os.Remove(obstacle))
	must(t, s.Save())
	if s.Notice() != "" || Open(home, c).Place(l) != 3 {
		t.Error("the change was not saved once it could be")
	}
}

func numbered(n int) *lessons.Exercise { return &lessons.Exercise{ID: strconv.Itoa(n)} }

func TestInstancesAddToEachOther(t *testing.T) {
	const instances, writers, each = 2, 4, 5
	c, home := sampleCourse(t), t.TempDir()
	stores := [instances]*Store{Open(home, c), Open(home, c)}
	var wg sync.WaitGroup
	for w := range writers {
		wg.Go(func() {
			for i := range each {
				stores[w%instances].Pass(numbered(w*each + i))
				if err := stores[w%instances].Save(); err != nil {
					t.Error(err)
				}
			}
		})
	}
	wg.Wait()
	s := Open(home, c)
	for n := range writers * each {
		if !s.Passed(numbered(n)) {
			t.Errorf("exercise %d was lost", n)
		}
	}
}

func TestAKillDuringAWrite(t *testing.T) {
	const childHome = "PROGRESS_TEST_HOME"
	c := sampleCourse(t)
	if home := os.Getenv(childHome); home != "" {
		for s, n := Open(home, c), 0; ; n++ {
			s.Pass(numbered(n))
			must(t, s.Save())
			fmt.Println(n)
		}
	}
	for saves := 1; saves <= 12; saves++ {
		home := t.TempDir()
		child := exec.Command(os.Args[0], "-test.run=^TestAKillDuringAWrite$")
		child.Env = append(os.Environ(), childHome+"="+home)
		out, err := child.StdoutPipe()
		must(t, err)
		must(t, child.Start())
		for lines, n := bufio.NewScanner(out), 0; n < saves && lines.Scan(); {
			n++
		}
		must(t, child.Process.Kill())
		_ = child.Wait() // it was killed
		if s := Open(home, c); s.Notice() != "" || !s.Passed(numbered(saves-1)) {
			t.Errorf("save %d was lost: %s", saves, s.Notice())
		}
	}
}

func TestEachPackFolderIsWarnedAboutOnce(t *testing.T) {
	pack, home := sampleCourse(t), t.TempDir()
	namesake := *pack
	namesake.Dir += "-elsewhere"
	if Warned(home, pack) {
		t.Error("warned before the first time")
	}
	must(t, MarkWarned(home, pack))
	if !Warned(home, pack) || Warned(home, &namesake) {
		t.Error("want this folder remembered, and no other")
	}
}
