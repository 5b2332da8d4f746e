package play

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"reentry/tui/internal/flow/walk"
)

func TestSavingKeepsTheFilesOwnForm(t *testing.T) {
	for name, form := range map[string]func(string) string{
		"plain": func(s string) string { return s },
		"CRLF":  func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
		"BOM":   func(s string) string { return "\uFEFF" + s },
		"both":  func(s string) string { return "\uFEFF" + strings.ReplaceAll(s, "\n", "\r\n") },
	} {
		t.Run(name, func(t *testing.T) {
			l, path := newLearner(t), newFile(t, "我的 flow.JS", form(script(1)))
			l.openFile(path)
			l.sees("answer 1")
			l.lacks("unsaved")
			l.rewrite("// more\n" + script(2))
			l.sees("unsaved")
			l.Press("ctrl+s")
			l.sees("answer 2")
			l.lacks("unsaved")
			holds(t, path, form("// more\n"+script(2)))
		})
	}
}

func TestSavingKeepsALinkAndTheMode(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no such modes")
	}
	l, target, link := newLearner(t), newFile(t, "target.js", script(1)), filepath.Join(t.TempDir(), "link.js")
	must(t, os.Chmod(target, 0o750), os.Symlink(target, link))
	l.openFile(link)
	l.rewrite(script(2))
	l.Do("ctrl+s")
	holds(t, target, script(2))
	if info, err := os.Stat(target); err != nil || info.Mode() != 0o750 {
		t.Errorf("the file is %v (%v), want mode 750", info, err)
	}
	if to, err := os.Readlink(link); to != target {
		t.Errorf("the link leads to %q (%v), want %q", to, err, target)
	}
}

func TestAReadOnlyFileIsRunButNotWritten(t *testing.T) {
	l, path := newLearner(t), newFile(t, "a.js", script(1))
	must(t, os.Chmod(path, 0o444))
	l.openFile(path)
	l.rewrite(script(2))
	l.Do("q", "1")
	l.sees("read-only", "answer 2", "unsaved")
	holds(t, path, script(1))
	if l.Quit() {
		t.Error("it quit, though the edits were not saved")
	}
}

func TestSavesFromAnotherEditorRunAgainAndAgain(t *testing.T) {
	l, path := newLearner(t), newFile(t, "a.js", script(0))
	l.env.NoWatch = false
	l.openFile(path)
	for i, save := range []func(*testing.T, string, string){write, writeByRenaming, writeByRenaming, write, writeByRenaming} {
		save(t, path, script(i+1))
		l.sees("answer " + string(rune('1'+i)))
		l.lacks("unsaved")
	}
	must(t, os.Remove(path))
	l.sees("gone from its folder", `"answer", 5`)
	write(t, path, script(6))
	l.sees("answer 6")
	l.lacks("gone from")
}

func TestAKeyTakesInAnUnnoticedSave(t *testing.T) {
	for _, key := range []string{"r", "ctrl+s"} {
		l, path := newLearner(t), newFile(t, "a.js", script(1))
		l.openFile(path)
		write(t, path, script(2))
		l.Press(key)
		l.sees("answer 2")
		holds(t, path, script(2))
	}
}

func TestAConflictLosesNeitherVersion(t *testing.T) {
	mine, theirs := script(2), script(3)
	for name, c := range map[string]struct {
		noticed            bool
		choice, file, copy string
	}{
		"save mine":   {true, "1", mine, theirs},
		"load theirs": {true, "2", theirs, mine},
		"unnoticed":   {false, "1", mine, theirs},
	} {
		t.Run(name, func(t *testing.T) {
			l, path := newLearner(t), newFile(t, "a.js", script(1))
			l.env.NoWatch = !c.noticed
			l.openFile(path)
			l.rewrite(mine)
			if writeByRenaming(t, path, theirs); c.noticed {
				l.sees("Changed outside", "answer 3", `"answer", 2`)
			}
			l.Press("ctrl+s", "esc", "ctrl+s")
			holds(t, path, theirs)
			l.Press(c.choice)
			holds(t, path, c.file)
			holds(t, path+".1.bak", c.copy)
			l.sees("a.js.1.bak", strings.TrimSpace(c.file))
			l.lacks("unsaved")
		})
	}
}

func TestLeavingWithUnsavedEdits(t *testing.T) {
	for keys, want := range map[string]struct {
		quit bool
		file int
		kept bool
	}{
		"q 1":          {true, 2, false},
		"esc 1":        {true, 2, false},
		"q 2":          {true, 1, false},
		"q 3":          {false, 1, true},
		"esc esc":      {false, 1, true},
		"enter ctrl+c": {true, 1, true},
		"? q":          {true, 1, true},
	} {
		t.Run(keys, func(t *testing.T) {
			l, path := newLearner(t), newFile(t, "a.js", script(1))
			l.openFile(path)
			l.rewrite(script(2))
			if l.Do(strings.Fields(keys)...); l.Quit() != want.quit {
				t.Errorf("quit is %v, want %v", l.Quit(), want.quit)
			}
			l.stack.Close()
			holds(t, path, script(want.file))
			if told := strings.Contains(strings.Join(l.farewells, "\n"), path+".1.bak"); told != want.kept {
				t.Fatalf("the last words are %q", l.farewells)
			}
			if want.kept {
				holds(t, path+".1.bak", script(2))
			}
		})
	}
}

func TestEditsOutliveTheirFolder(t *testing.T) {
	l, path := newLearner(t), newFile(t, "a.js", script(1))
	t.Setenv("TMPDIR", t.TempDir())
	l.openFile(path)
	l.rewrite(script(2))
	must(t, os.RemoveAll(filepath.Dir(path)))
	l.Do("ctrl+s")
	l.sees("not saved")
	l.stack.Close()
	holds(t, strings.TrimPrefix(l.farewells[0], "Your unsaved edits are in "), script(2))
}

func TestStartingOverKeepsTheFileAndTheEdits(t *testing.T) {
	l := newLearner(t)
	scenario := l.scenario("replay/js")
	path := l.env.Workspace.Playground(scenario).Path
	l.open(Copy(l.env, walk.Visit{Scenario: scenario}))
	l.rewrite(script(1))
	l.Do("ctrl+s", "R", "2")
	holds(t, path, script(1))

	l.open(Copy(l.env, walk.Visit{Scenario: scenario}))
	l.sees("as you left it", "answer 1")
	l.rewrite(script(2))
	l.Do("R", "1")
	holds(t, path, scenario.Program.Source)
	holds(t, path+".1.bak", script(2))
	holds(t, path+".2.bak", script(1))
	l.sees(".1.bak", ".2.bak")
}

func TestAFileThatCannotBeOpenedIsLeftAlone(t *testing.T) {
	l, dir := newLearner(t), t.TempDir()
	utf16 := "\xff\xfep\x00a\x00c\x00k\x00"
	must(t, os.Mkdir(filepath.Join(dir, "folder.go"), 0o755))
	write(t, filepath.Join(dir, "wide.go"), utf16)
	for name, cause := range map[string]string{
		"notes.txt": ".go, .js or .ts", "folder.go": "folder", "wide.go": "UTF-16", "nowhere/a.go": "nowhere",
	} {
		if _, err := File(l.env, filepath.Join(dir, name)); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s: the error is %v, want it to say %q", name, err, cause)
		}
	}
	holds(t, filepath.Join(dir, "wide.go"), utf16)
	if entries, _ := os.ReadDir(dir); len(entries) != 2 {
		t.Errorf("the folder now holds %v", entries)
	}
}
