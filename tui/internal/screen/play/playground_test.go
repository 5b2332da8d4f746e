package play

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"

	"reentry/lessons"
	"reentry/sim/testkit/sweep"
	"reentry/tui/internal/flow/walk"
	"reentry/tui/internal/play/starter"
	"reentry/tui/internal/screen"
)

func TestANewFileGetsAStarterThatRuns(t *testing.T) {
	for name, source := range sweep.Of(map[string]string{"new.js": starter.JS}, map[string]string{"new.go": starter.Go, "new.js": starter.JS}) {
		l, path := newLearner(t), filepath.Join(t.TempDir(), name)
		l.openFile(path)
		l.sees("total 42", "completed")
		holds(t, path, source)
	}
}

func TestTheOutcomeIsShownOnce(t *testing.T) {
	l := newLearner(t)
	l.openFile(newFile(t, "a.js", script(1)))
	l.sees("Outcome: completed")
	if frame := l.Screen(); strings.Count(frame, "Outcome:") != 1 {
		t.Errorf("the screen is:\n%s", frame)
	}
}

func TestAnEmptyFileCanBeWrittenIn(t *testing.T) {
	l := newLearner(t)
	l.openFile(newFile(t, "a.js", ""))
	l.Settle()
	l.sees("is empty")
	l.rewrite(script(1))
	l.Press("ctrl+s")
	l.sees("answer 1")
}

func TestKeysWorkWhileItBuildsAndASaveFormats(t *testing.T) {
	l, path := newLearner(t), newFile(t, "a.go", workflow(1))
	l.openFile(path)
	l.rewrite(strings.ReplaceAll(workflow(2), "\t", "  "))
	if frame := l.Screen(); !strings.Contains(frame, "Building…") || !strings.Contains(frame, "unsaved") {
		t.Fatalf("before the first build has ended, the screen is:\n%s", frame)
	}
	l.Press("ctrl+s")
	holds(t, path, workflow(2))
	if sweep.Whole() { // the next test also waits for a build
		l.sees("answer 2 42")
	}
}

func TestACompileErrorKeepsTheLastTraceAndFollowsItsLine(t *testing.T) {
	l := newLearner(t)
	l.openFile(newFile(t, "a.go", workflow(1)))
	l.sees("answer 1 42")
	l.rewrite(strings.Replace(workflow(2), "return 40", "return forty", 1))
	l.Do("ctrl+s")
	l.sees("line 12: undefined: forty", "✗12", "stale", "answer 1 42")
	l.Press("enter", "ctrl+home", "enter", "ctrl+g")
	l.sees("line 13: undefined: forty", "✗13", "13:16")

	l.Press("esc")
	l.rewrite(workflow(3))
	l.Do("ctrl+s")
	l.sees("answer 3 42")
	l.lacks("stale")
	l.lacks("✗")
}

func TestWarningsAreAtTheirLinesAndGoWithTheInterrupt(t *testing.T) {
	l := newLearner(t)
	t.Setenv("PATH", "") // the lesson is compiled in, so no build is needed
	l.open(Copy(l.env, walk.Visit{Scenario: l.scenario("panic")}))
	l.sees("swallowed:")
	line := regexp.MustCompile(`line (\d+), swallowed`).FindStringSubmatch(l.Screen())
	if line == nil || !regexp.MustCompile(`▲ *`+line[1]+` `).MatchString(l.Screen()) {
		t.Fatalf("the warning's line is not marked:\n%s", l.Screen())
	}
	l.Press("i")
	l.Click("ends the goroutine")
	l.Settle()
	l.sees("interrupt goexit", "[2 4 6]")
	l.lacks("swallowed:")
}

func TestWithoutGoALessonsCopyRunsAndASaveSaysWhatToInstall(t *testing.T) {
	l := newLearner(t)
	t.Setenv("PATH", "")
	l.open(Copy(l.env, walk.Visit{Scenario: l.scenario("replay")}))
	l.Settle()
	l.sees("[2 4 6]", "go.dev")
	l.Do("enter", "ctrl+end", "/", "/", "ctrl+s")
	l.sees("go.dev", "stale")
}

func TestTheWorkspaceIsAModuleWithAStarterThatRuns(t *testing.T) {
	l := newLearner(t)
	l.openFile("")
	l.Settle()
	l.sees("total 42")
	if _, err := os.Stat(filepath.Join(l.env.Workspace.Root, "go.mod")); err != nil {
		t.Error(err)
	}
}

func TestAUsersFileRunsInTheCallersFolder(t *testing.T) {
	sweep.Only(t) // it builds Go
	l, dir := newLearner(t), t.TempDir()
	t.Chdir(dir)
	l.openFile(newFile(t, "a.go", "package a\nimport \"os\"\nfunc Main() { os.WriteFile(\"made\", []byte(\"here\"), 0o644) }\n"))
	l.Settle()
	holds(t, filepath.Join(dir, "made"), "here")
}

func TestAWaitingWorkflowIsGivenTimeAndCancelled(t *testing.T) {
	l := newLearner(t)
	l.openFile(newFile(t, "a.js", `async function workflow(step) {
  let days = 0;
  try {
    for (;; days++) await step.sleep("day", "24h");
  } catch {
    console.log("stopped after", days);
  }
}`))
	l.Settle()
	l.Press("a")
	l.Click("Let time pass")
	l.Do("2", "d", "enter")
	l.sees("waiting", "pass 2d")
	l.Press("a")
	l.Click("Cancel it")
	l.Settle()
	l.sees("stopped after 2")
}

func TestActionsGrowTheTraceAndOutlastASave(t *testing.T) {
	l := newLearner(t)
	workflow := func(n int) string { return strings.Replace(starter.JS, `"total"`, fmt.Sprintf(`"answer", %d`, n), 1) }
	l.openFile(newFile(t, "a.js", workflow(1)))
	l.Settle()
	l.Press("a")
	l.Click("Crash it")
	l.Do("1", "1")
	l.sees("crashed", "Actions: crash")
	l.lacks("answer 1 42")
	l.Do("a", "1")
	l.sees("answer 1 42", "price, run")
	l.rewrite(workflow(2))
	l.Do("ctrl+s")
	l.sees("answer 2 42", "price, run")
}

func TestTheMatrixAndCompareRunTheLearnersCode(t *testing.T) {
	l := newLearner(t)
	l.openFile(newFile(t, "a.js", strings.Replace(starter.JS, `"tax"`, `"my" + "own"`, 1)))
	l.Settle()
	l.Do("m")
	l.sees("panic", "✓ 42", "myown")
	l.lacks("enter to edit")
	l.Do("esc", "c", "enter", "end")
	l.sees("myown")
	l.lacks("enter to edit")
	l.Do("home", "d")
	l.sees("They first differ here")
	l.Do("left")
	l.sees("The same so far")
	l.Do("v", "2")
	l.lacks("─ Runs")
	l.Do("2", "1")
	l.matches(`park .* park `)
}

func TestTheCopyOfADeployIsOfTheNewCode(t *testing.T) {
	l := newLearner(t)
	s := l.scenario("replay/js")
	newer := lessons.Program{InCourse: "v2/new.js", File: "new.js", Source: starter.JS}
	s.Actions = []lessons.Action{{Text: "crash after fetch"}, {Text: "deploy v2/new.js", Deploy: &newer}}
	l.open(Copy(l.env, walk.Visit{Scenario: s}))
	l.sees("new.js", "total 42")
	l.rewrite(strings.Replace(starter.JS, "return 40", "return 80", 1))
	l.Press("ctrl+s")
	l.sees("total 84", "fetch")
}

func TestSteppingMovesTheCursorAndTypingStepsNothing(t *testing.T) {
	l := newLearner(t)
	l.openFile(newFile(t, "a.js", starter.JS))
	l.Settle()
	l.Press("home", "/", "t", "a", "x", "enter")
	l.sees("▶ 6")
	event := regexp.MustCompile(`event \d+/`).FindString(l.Screen())
	l.Press("enter", "q", "left", "right")
	l.sees("qconst total", event)
}

func TestWhatAProgramSaysStaysText(t *testing.T) {
	l := newLearner(t)
	l.openFile(newFile(t, "a.js", "// \x1b]0;x\a\nthrow new Error(\"\\x1b]0;\" + \"title\\x07\");\n"))
	l.Settle()
	l.sees(`\x1b]0;title`)
	if strings.Contains(l.Frame(), "\x1b]") {
		t.Errorf("an escape sequence got through: %q", l.Frame())
	}
}

func TestRandomInputBreaksNoFrame(t *testing.T) {
	keys := strings.Fields("enter esc esc esc ctrl+s ctrl+g ctrl+z ctrl+k backspace tab space left right up down home end pgup pgdown " +
		"r g ! R H S i c m a z v s L T E o w f . ? 1 2 3 界")
	t.Setenv("PATH", "") // so that no build holds up the moves
	for seed := range sweep.Of[uint64](3, 6) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			l := newLearner(t)
			open := []screen.Screen{Copy(l.env, walk.Visit{Scenario: l.scenario("panic")}), Exercise(l.env, scriptExercise(t)), Copy(l.env, walk.Visit{Scenario: l.scenario("replay/js")})}
			l.open(open[seed%3])
			l.Settle()
			l.Monkey(seed, sweep.Of(200, 500), keys)
		})
	}
}

func TestTheEditorAndTheTraceAreBothOnEveryUsualScreen(t *testing.T) {
	l := newLearner(t)
	l.openFile(newFile(t, "a.js", starter.JS))
	l.Settle()
	for _, size := range []tea.WindowSizeMsg{{Width: 80, Height: 24}, {Width: 120, Height: 30}, {Width: 200, Height: 60}} {
		l.Send(size)
		for _, key := range []string{"enter", "esc"} {
			l.Do(key)
			l.sees("async function workflow(step) {", "run 0", "run 2", "completed")
		}
	}
}
