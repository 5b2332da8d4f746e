package tui

import (
	"os"
	"path/filepath"
	"testing"

	"reentry/sim/testkit/sdktest"
	"reentry/sim/testkit/sweep"
)

func TestAKeyRunsALessonsJavaScriptInNode(t *testing.T) {
	t.Parallel()
	if !sdktest.HasNode() {
		t.Skip("this needs Node")
	}
	s := learn(t, builtin(), "replay")
	s.Do("C")
	s.shows("Go's collector", "V8's collector", "The two runs do the same")
}

func TestWithoutNodeTheKeySaysWhatToInstall(t *testing.T) {
	s := learn(t, builtin(), "replay")
	t.Setenv("PATH", t.TempDir())
	s.Do("C")
	s.shows("nodejs.org")
	s.lacks("could not be run")
}

func TestTheLessonOnTheSDKGoesOnOnceThatIsInTheWorkspace(t *testing.T) {
	sweep.Only(t)
	project := sdktest.Project(t, "4", nil)
	s := learn(t, builtin(), "inngest")
	t.Chdir(t.TempDir())
	s.Press("B")
	s.choose("Node frees the parked runs")
	s.shows("npm install inngest@4", "createFunction")
	s.lacks("could not be run", "freed 5")
	if err := os.Rename(project, filepath.Join(s.app.Runner.Lab.Home, "workspace")); err != nil {
		t.Fatal(err)
	}
	s.Do("r")
	s.shows("freed 5", "5/5 finalized", "V8's collector, in Node")
	s.Do("c", "1")
	s.shows("V8's collector", "Go's collector")
}
