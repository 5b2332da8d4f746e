package lessons

import (
	"context"
	"path"
	"slices"
	"testing"
	"testing/fstest"

	"reentry/tracer"
)

const inBoth = "```exercise\n" + `title: Double it
interrupt: goexit
JS interrupt: panic
expect: runs = 1 :: common
go expect: runs = 2 :: in Go
js expect: runs = 3 :: in JavaScript
` + "```\n\nFix it.\n\n```js task\nMind the await.\n```\n\n```go hint\nA goroutine.\n```\n\n" +
	"```js hint\nA promise.\n```\n\n```hint\nTwo.\n```\n\n```solution\nTwice.\n```\n\n```go solution\nIn Go.\n```\n"

func inExercise(name string) string { return path.Join(path.Dir(exerciseFile), name) }

// twoLanguages returns the sample, with its exercise in Go too.
func twoLanguages(t *testing.T) fstest.MapFS {
	files := sample(t)
	files[exerciseFile].Data = []byte(inBoth)
	for _, folder := range []string{"starter", "solution"} {
		files[inExercise(folder+"/workflow.go")] = &fstest.MapFile{Data: []byte("package " + folder)}
	}
	return files
}

func TestEachLanguageGetsWhatIsCommonAndWhatIsItsOwn(t *testing.T) {
	e := mustLoad(t, twoLanguages(t)).Exercises()[0]
	if e.Language() != Go || e.Twin.Twin != e || e.Twin.ID != e.ID || len(e.Wrong) != 0 || len(e.Twin.Wrong) != 1 {
		t.Fatalf("got %+v and %+v", e, e.Twin)
	}
	idle := &tracer.Trace{Summary: tracer.Summary{Outcome: tracer.Completed}}
	for language, want := range map[Language][]string{
		Go:         {"goexit", "Fix it.", "Twice.\n\nIn Go.", "A goroutine.", "Two.", "common", "in Go"},
		JavaScript: {"panic", "Fix it.\n\nMind the await.", "Twice.", "A promise.", "Two.", "common", "in JavaScript"},
	} {
		v := e.In(language)
		got := slices.Concat([]string{v.Scenario(v.Starter).Interrupt, v.Task, v.Explanation}, v.Hints, v.first.judge(idle))
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", language, got, want)
		}
	}
}

func TestCheckProvesBothLanguages(t *testing.T) {
	idle := func(context.Context, Scenario) (*tracer.Trace, error) {
		return &tracer.Trace{Summary: tracer.Summary{Outcome: tracer.Completed}}, nil
	}
	err := Check(t.Context(), mustLoad(t, twoLanguages(t)), idle, nil)
	wantProblem(t, err, "the Go solution fails: in Go")
	wantProblem(t, err, "the JavaScript solution fails: in JavaScript")
}

func TestALanguageThatIsHalfThereIsAProblem(t *testing.T) {
	rewrite := func(text string) func(fstest.MapFS) {
		return func(files fstest.MapFS) { files[exerciseFile].Data = []byte(text) }
	}
	for want, change := range map[string]func(fstest.MapFS){
		"solution/workflow.go has no starter in its language": func(files fstest.MapFS) { delete(files, inExercise("starter/workflow.go")) },
		"starter/workflow.go has no solution in its language": func(files fstest.MapFS) { delete(files, inExercise("solution/workflow.go")) },
		"wrong-guess must hold one":                           func(files fstest.MapFS) { files[inExercise("wrong-guess/b.ts")] = &fstest.MapFile{} },
		`unknown key "ts code": did you mean js code`:         rewrite("```exercise\ntitle: T\nts code: x\n```\nFix it.\n"),
		`unknown block "js hnit": did you mean js hint`:       rewrite(inBoth + "```js hnit\nOne.\n```\n"),
		`JavaScript cannot take over from workflow.go: add "js first: FILE"`: rewrite(
			"```exercise\ntitle: T\nfirst: starter/workflow.go\ndo: deploy answer\n```\nFix it.\n"),
	} {
		files := twoLanguages(t)
		change(files)
		_, err := load(files, "", false)
		wantProblem(t, err, want)
	}
}
