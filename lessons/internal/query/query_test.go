package query

import (
	"strings"
	"testing"

	"reentry/tracer"
)

func sample() *tracer.Trace {
	var t tracer.Trace
	for _, e := range []tracer.Event{
		{Kind: tracer.Enter, Process: 10},
		{Kind: tracer.Print, Text: "park heap=40 id=9007199254740993"},
		{Kind: tracer.MemoMiss, Step: "send mail", Line: 7},
		{Kind: tracer.MemoSave, Step: "send mail", Value: `"a \"b\""`},
		{Kind: tracer.Enter, Run: 1, Process: 10},
		{Kind: tracer.MemoHit, Run: 1, Step: "send mail", Line: 7, Micros: 2500},
		{Kind: tracer.MemoSave, Run: 1, Step: "double", Value: "[2,4,6]"},
		{Kind: tracer.Print, Run: 1, Text: "goexit heap=2.5"},
		{Kind: tracer.Finalized, Step: "send mail"},
	} {
		t.Append(e)
	}
	t.Summary.Outcome = tracer.Completed
	return &t
}

func TestEvents(t *testing.T) {
	const none = -1
	for text, want := range map[string]int{
		"start": 0, "end": 8, "print": 1, "last print": 7, "2nd enter": 4, "Second ENTER": 4, "3rd enter": none,
		`memo_save step="send mail"`: 3, `memo_save step!='send mail'`: 6, "memo_save step=Double": none,
		"print text~goexit": 7, "print text!~park": 7, "event run>=1": 4, "event line=7 ms>1": 5,
		"print after memo_hit": 7, "last enter after memo_hit": none, "print after warning": none,
	} {
		q, err := ParseEvents(text)
		if err != nil {
			t.Errorf("%s: %v", text, err)
		}
		if got, found := q.Find(sample()); found != (want != none) || found && got != want {
			t.Errorf("%s finds %d, %v; want %d", text, got, found, want)
		}
	}
}

func TestFigures(t *testing.T) {
	for text, want := range map[string]string{
		"runs": "2", "promises": "2", "finalized": "1", "outcome": "completed", "events": "9",
		"count print": "2", "count of warning": "0", "value of memo_save": `a "b"`, "value of last memo_save": "[2,4,6]",
		"line of memo_hit": "7", "all step of memo_save": "send mail, double", "distinct process of enter": "1",
		"printed heap": "2.5", "printed heap in print text~park": "40", "printed stack": "", "text of warning": "",
	} {
		figure, err := ParseFigure(text)
		if err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		if got, found := figure(sample()); got != want || found != (want != "") {
			t.Errorf("%s gives %q, %v; want %q", text, got, found, want)
		}
	}
}

func TestConditions(t *testing.T) {
	for text, want := range map[string]bool{
		"memo_hit": true, "warning": false, "no warning": true, "not runs = 2": false,
		"memo_save before memo_hit": true, "memo_hit before memo_save": false, "memo_hit before warning": false,
		"runs = 2.0": true, "runs < 10": true, "outcome < 3": false, "outcome contains plet": true,
		"finalized < promises": true, "finalized step=double": false, "value of last memo_save = [2,4,6]": true,
		"printed heap in print text~park > 10 * printed heap": true,
		"printed heap in print text~park > 16 * printed heap": false,
		"printed id = 9007199254740992":                       false,
		"text of warning != x":                                false,
		"memo_hit or warning and warning":                     true,
		"warning and warning or memo_hit":                     true,
		"memo_hit and warning":                                false,
	} {
		condition, err := ParseCondition(text)
		if err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		if got, saw := condition(sample()); got != want {
			t.Errorf("%s is %v (%s)", text, got, saw)
		}
	}
}

func TestLookingInside(t *testing.T) {
	var trace tracer.Trace
	for _, e := range []tracer.Event{
		{Kind: tracer.Line, Count: 1},
		{Kind: tracer.Line, Count: 2, Inside: &tracer.Inside{Vars: tracer.Vars{{Name: "in", Value: "[1 2]"}, {Name: "userID", Value: "7"}}}},
		{Kind: tracer.Parked, Inside: &tracer.Inside{Frames: []tracer.Frame{{Func: "Step", File: "sim/step.go"}, {Func: "Workflow"}}}},
		{Kind: tracer.Held, Inside: &tracer.Inside{Path: []string{"pending", "Set", `promise "fetch"`}}},
		{Kind: tracer.Source, Text: "sim/step.go"},
	} {
		trace.Append(e)
	}
	for text, want := range map[string]bool{
		`line var.in="[1 2]"`: true, "line VAR.userID=7": true, "line var.userid=7": false, "line depth=1 var.in~1": false,
		"var.userID of last line = 7": true, `vars of last line = "in, userID"`: true, `line depth=1 vars=""`: true,
		`frames of parked = "Workflow › Step"`: true, "parked func=Step file=sim/step.go": true, "parked func=Workflow": false,
		`held root=pending path~"pending › Set"`: true, "held root=Set": false, `root of parked = ""`: true,
		"root of end = pending": true, "count event = 4": true, "source text=sim/step.go": true,
	} {
		condition, err := ParseCondition(text)
		if err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		if got, saw := condition(&trace); got != want {
			t.Errorf("%s is %v (%s)", text, got, saw)
		}
	}
}

func TestMistakesAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		"":                               "found the end of the line",
		"runs=3":                         "put spaces around the =",
		"runs is 3":                      "expected =, !=",
		"runs =":                         "expected a value",
		"runs > x * runs":                "expected a number before *",
		"print color=red":                `unknown field "color"`,
		"print run=first":                "run is a whole number",
		"print text>a":                   "text is text",
		`print text="open`:               "bad quoting",
		"print print":                    `unexpected "print"`,
		"printed":                        "printed needs the key",
		strings.Repeat("not ", 1e4) + "": "too long",
	} {
		if _, err := ParseCondition(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40s: got %v, want %s", text, err, want)
		}
	}
}

func FuzzCondition(f *testing.F) {
	f.Add(`no 2nd print text~"a b" after enter or printed heap > 2 * runs`)
	f.Add("all step of last event run!=1 contains 'x' and start before end")
	trace := sample()
	f.Fuzz(func(t *testing.T, text string) {
		condition, err := ParseCondition(text)
		if err != nil {
			return
		}
		if _, saw := condition(trace); saw == "" {
			t.Errorf("%q does not say what it saw", text)
		}
	})
}
