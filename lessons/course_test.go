package lessons

import (
	"context"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"reentry/tracer"
)

// packWith returns a pack of three lessons, the first with these blocks. ~~~ stands for a fence.
func packWith(blocks string) fstest.MapFS {
	file := func(text string) *fstest.MapFile {
		return &fstest.MapFile{Data: []byte(strings.ReplaceAll(text, "~~~", "```"))}
	}
	lesson := func(keys, blocks string) *fstest.MapFile {
		return file("~~~lesson\ntitle: T\n" + keys + "\n~~~\n" + blocks)
	}
	const least = "~~~scenario\nfile: ../one/w.go\n~~~\n~~~beat\n~~~\nText."
	return fstest.MapFS{
		"pack.md":         file("~~~pack\nversion: 1\nname: p\ntitle: P\n~~~\n~~~part\ntitle: A\nlessons: one, extra\n~~~\n~~~part\ntitle: B\nlessons: two\n~~~\n"),
		"one/lesson.md":   lesson("core: yes\nminutes: 3\nteaches: Step, memo hit", blocks),
		"extra/lesson.md": lesson("minutes: 9", least),
		"two/lesson.md":   lesson("core: yes\nminutes: 4", least),
		"one/w.go":        file("package w"),
		"one/w.js":        file("let a\nlet b"),
	}
}

const inTwoLanguages = `~~~scenario
file: w.go
js file: w.js
~~~
~~~predict
js at: end
js code: let b
[ ] {{go: nil | js: null}} :: runs = 9
[x] Other :: runs < 9
~~~
Is {{go: ` + "`a || b` | JS: `f({a:{b}})`" + `}} true{{js: , or not}}?
~~~reveal
js expect: runs = 7
~~~
No.`

func TestCorePathComesFirst(t *testing.T) {
	c := mustLoad(t, packWith(inTwoLanguages))
	var got []string
	for _, part := range c.Parts {
		got = append(got, part.Heading())
	}
	for _, l := range c.Lessons {
		got = append(got, l.ID)
	}
	if want := []string{"Core path, 7 min", "Optional: A", "one", "two", "extra"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if c.EndsCore(c.Lessons[0]) || !c.EndsCore(c.Lessons[1]) || c.EndsCore(c.Lessons[2]) {
		t.Error("only the second lesson ends the core path")
	}
	if got := c.Lessons[0].Teaches; !slices.Equal(got, []string{"step", "memo hit"}) {
		t.Errorf("teaches %q", got)
	}
}

func TestLessonInEachLanguage(t *testing.T) {
	c := mustLoad(t, packWith(inTwoLanguages))
	js, err := c.In(JavaScript)
	if err != nil {
		t.Fatal(err)
	}
	inGo, inJS := c.Lessons[0].Beats[0], js.Lessons[0].Beats[0]
	got := []string{inGo.Scenario.Program.File, inGo.Prose.Fill(nil), inJS.Scenario.Program.File, inJS.Prose.Fill(nil), inJS.Ask.Options[0].Text}
	if want := []string{"w.go", "Is `a || b` true?", "w.js", "Is `f({a:{b}})` true, or not?", "null"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if inGo.Line != 0 || inJS.Line != 2 || inJS.ID != inGo.ID || !inJS.Ask.Options[0].Is("nil") {
		t.Errorf("in Go %+v\nin JavaScript %+v", inGo, inJS)
	}
}

func TestSharedFileIsTheDefault(t *testing.T) {
	c := mustLoad(t, packWith("~~~scenario\nfile: w.js\ngo file: w.go\n~~~\n~~~beat\n~~~\n{{js: Shared.}}"))
	if b := c.Lessons[0].Beats[0]; b.Scenario.Program.File != "w.js" || b.Prose.Fill(nil) != "Shared." {
		t.Errorf("got %+v", b)
	}
}

func TestCheckCoversTheOtherLanguage(t *testing.T) {
	run := func(context.Context, Scenario) (*tracer.Trace, error) { return &tracer.Trace{}, nil }
	c := mustLoad(t, packWith(strings.Replace(inTwoLanguages, "let b", "let c", 1)))
	err := Check(t.Context(), c, run, nil)
	wantProblem(t, err, `in JavaScript: no line of w.js has "let c"`)
	wantProblem(t, err, "in JavaScript: expected runs = 7")
}

func TestFigureInAHalfIsRefused(t *testing.T) {
	_, err := load(packWith(strings.Replace(inTwoLanguages, "No.", "{{go: {{runs}} runs}}", 1)), "", false)
	wantProblem(t, err, "cannot hold a figure")
}
