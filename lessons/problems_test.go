package lessons

import (
	"strings"
	"testing"
)

func TestTheLoaderNamesFileAndLine(t *testing.T) {
	const fence = "```"
	for _, f := range []fault{
		{manifestFile, "version: 1", "version: 2\nnew: key", "pack.md:4: the pack is version 2, newer than"},
		{manifestFile, "version: 1", "version: one", "pack.md:4: version is a whole number"},
		{manifestFile, "version: 1\n", "", "pack.md:3: this pack block needs a version"},
		{manifestFile, "name: sample", "name: ../up", `pack.md:5: "../up" cannot be a name`},
		{manifestFile, "```pack", "```go", "pack.md:1: the file must begin with a ```pack block"},
		{manifestFile, "About the pack.", "```pack\n```", "pack.md:9: a file has one pack block"},
		{manifestFile, "About", "\xff\xfeA\x00", "UTF-16"},
		{manifestFile, "About", strings.Repeat("a", maxFileBytes), "it is too large: the limit is 256 KB"},

		{partFile, "order", "order, order", "1-only.md:3: the lesson order is listed twice"},
		{partFile, "order", "order other", "1-only.md:3: the lesson other has no folder"},
		{partFile, "order", "order ..", `1-only.md:3: ".." cannot be a name`},
		{partFile, "order", "order parts", "1-only.md:3: cannot read parts/lesson.md"},

		{agendaFile, "order 3-4", "oder", `short.md:6: unknown lesson "oder": did you mean order?`},
		{agendaFile, "3-4", "3-5", `short.md:6: "3-5" is neither a label in order nor within its 4 beats`},
		{agendaFile, "5m", "11m", "short.md:1: the items add up to 11 minutes, and the agenda has 10"},
		{agendaFile, "About the agenda.", "```agenda\nname: short\n```", "short.md:10: there is already an agenda named short"},
		{agendaFile, "About the agenda.", "```agenda\nname: other\n```", "short.md:9: this agenda block needs a show"},

		{lessonFile, "summary:", "sumary:", `lesson.md:3: unknown key "sumary": did you mean summary?`},
		{lessonFile, "summary:", "title:", "lesson.md:3: title is given twice"},
		{lessonFile, "summary: Two", "Two", `lesson.md:3: expected "key: value"`},
		{lessonFile, "steps.\n```\n", "steps.\n```\nLost words", "lesson.md:5: text after a lesson block is never shown"},
		{lessonFile, "```beat", "```baet", `lesson.md:40: unknown block "baet": did you mean beat?`},
		{lessonFile, "v2/workflow.js\n" + fence, "v2/workflow.js", "lesson.md:49: this beat block has no closing fence"},
		{lessonFile, "interrupt: park", "name: other", "lesson.md:1: the lesson needs a main scenario"},
		{lessonFile, "name: kept\n", "", "lesson.md:12: there is already a scenario named order"},
		{lessonFile, "file: workflow.js", "file: gone.js", "lesson.md:7: cannot read order/gone.js"},
		{lessonFile, "file: workflow.js", "file: lesson.md", "lesson.md:7: order/lesson.md is not a .go, .js or .ts file"},
		{lessonFile, "file: workflow.js", "file: v2", "lesson.md:7: cannot read order/v2: it is not a plain file"},
		{lessonFile, "file: workflow.js", "file: ../../x.js", "lesson.md:7: cannot read ../x.js: the path leads outside the pack"},
		{lessonFile, "file: workflow.js", "file: /x.js", "lesson.md:7: cannot read /x.js: the path leads outside the pack"},
		{lessonFile, "deploy v2/", "deploy ../../", "lesson.md:51: cannot read ../workflow.js: the path leads outside the pack"},
		{lessonFile, "deploy v2/workflow.js", "deploy", "lesson.md:51: deploy needs a file"},
		{lessonFile, "durable: yes", "durable: maybe", "lesson.md:16: durable is yes or no"},
		{lessonFile, "twin: main", "twin: mian", `lesson.md:18: unknown scenario "mian": did you mean main?`},
		{lessonFile, "scenario: kept", "scenario: lost", `lesson.md:50: unknown scenario "lost": expected main or kept`},
		{lessonFile, "panes: memo", "panes: memos", `lesson.md:43: unknown pane "memos": did you mean memo?`},
		{lessonFile, "panes: memo", "code: func gone", `lesson.md:43: no line of workflow.js has "func gone"`},
		{lessonFile, "first memo_hit", "first hit", "lesson.md:42: expected a kind of event"},
		{lessonFile, "outcome = completed", "outcome=completed", "lesson.md:9: put spaces around the ="},
		{lessonFile, "{{runs}}", "{{runs}", "lesson.md:34: a figure has no closing }}"},
		{lessonFile, "outcome = completed", "no warning code=leek", `lesson.md:9: no warning has the code "leek"`},
		{lessonFile, "{{runs}}", "{{rnus}}", "lesson.md:34: in {{rnus}}: expected a figure"},
		{lessonFile, "New code, old memo.", "", "lesson.md:49: this beat block has no text after it"},
		{lessonFile, "panes: memo", "was: 3", "lesson.md:43: was takes the ID that the beat had"},
		{lessonFile, "[ ] Once", "[x] Once", "lesson.md:21: a prediction has 2 to 9 options, and one of them is marked [x]"},
		{lessonFile, "Once :: runs = 1", "Once", `lesson.md:24: an option is "[ ] text :: condition"`},
		{lessonFile, "```reveal", "```beat", "lesson.md:21: a predict block needs a reveal block next"},
		{lessonFile, "```beat", "```reveal", "lesson.md:40: a reveal block comes straight after a predict block"},
		{lessonFile, "```predict", "```notes\nEarly.\n```\n```predict", "lesson.md:21: a notes block follows a beat"},

		{exerciseFile, "completed", "done", `exercise.md:3: unknown outcome "done"`},
		{exerciseFile, " :: process", " process", `exercise.md:4: an exercise's expect is "condition :: what to say`},
		{exerciseFile, "Make process double the data.", "", "exercise.md:1: this exercise block has no task"},
		{exerciseFile, "outcome: completed", "first: starter/workflow.js", `exercise.md:3: "first: FILE" and "do: deploy answer" go together`},
	} {
		t.Run(f.want, func(t *testing.T) {
			_, err := load(f.apply(t), "", false)
			wantProblem(t, err, f.want)
		})
	}
}

func TestAnExerciseNeedsItsAnswers(t *testing.T) {
	files := sample(t)
	delete(files, "order/exercises/mend/solution/workflow.js")
	c, err := load(files, "", false)
	wantProblem(t, err, "exercise.md:1: order/exercises/mend/solution must hold one .go, .js or .ts file, and it has 0")
	if len(c.Lessons) != 1 || len(c.Exercises()) != 0 {
		t.Errorf("got %d lessons and %d exercises; want the lesson without its exercise", len(c.Lessons), len(c.Exercises()))
	}
}

func TestALessonNeedsABeat(t *testing.T) {
	files := sample(t)
	head, _, _ := strings.Cut(string(files[lessonFile].Data), "```predict")
	files[lessonFile].Data = []byte(head)
	_, err := load(files, "", false)
	wantProblem(t, err, "lesson.md:1: the lesson needs a ```beat block")
}

func TestANewerPackGetsOneMessage(t *testing.T) {
	_, err := load(fault{manifestFile, "version: 1", "version: 2\nnew: key", ""}.apply(t), "", false)
	if problems, _ := err.(Problems); len(problems) != 1 {
		t.Errorf("got %v", err)
	}
}
