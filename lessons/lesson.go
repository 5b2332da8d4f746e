package lessons

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"reentry/sim/lab"
)

// A Lesson is a walk, beat by beat, through one or more real runs.
type Lesson struct {
	ID        string
	Builtin   string // its ID in the built-in course, if a pack has borrowed it
	Title     string
	Summary   string     // one line of plain text
	Core      bool       // it is on the path that a beginner takes first
	Minutes   int        // 0 if the lesson does not say
	Teaches   []string   // the glossary terms that it introduces, in lower case
	Untaught  []string   // the terms that only later lessons teach
	Scenarios []Scenario // at least one; the first is the main one
	Beats     []Beat     // at least one
	Exercises []*Exercise

	source   string
	language Language // that it was read in
}

// Locate returns the index of the beat with that ID, or of the first that took
// its place. If there is none, it returns the nearest there is to index.
func (l *Lesson) Locate(id string, index int) int {
	if i := slices.IndexFunc(l.Beats, func(b Beat) bool { return b.Is(id) }); i >= 0 {
		return i
	}
	return max(0, min(index, len(l.Beats)-1))
}

// lesson returns nil if too little of the lesson loads to be of use.
func (l *loader) lesson(dir string, listed Position) *Lesson {
	name := path.Join(dir, lessonName)
	blocks := l.blocks(name, listed, "lesson", "scenario", "beat", "predict", "reveal", "notes")
	head, ok := l.opening(name, blocks, "lesson")
	if !ok {
		return nil
	}
	l.noProse(head)
	base := l.baseLanguage(blocks)
	l.language = cmp.Or(l.chosen, base)
	es := l.entries(head, "title", "summary", "core", "minutes", "teaches").in(l.language)
	lesson := &Lesson{
		ID: strings.ToLower(dir), Title: es.required("title").value, Summary: es.optional("summary").value,
		Core: es.flag("core"), Minutes: es.number(es.optional("minutes")), source: l.files[name], language: l.language,
	}
	for l.borrower[lesson.ID] {
		lesson.ID = "reentry-" + lesson.ID
	}
	for _, e := range es.all("teaches") {
		for term := range strings.SplitSeq(strings.ToLower(e.value), ",") {
			lesson.Teaches = append(lesson.Teaches, strings.TrimSpace(term))
		}
	}
	l.addScenarios(lesson, dir, blocks)
	if len(lesson.Scenarios) == 0 || lesson.Scenarios[0].Name != lesson.ID {
		l.problems.addf(head.at, "the lesson needs a main scenario: a ```scenario block with no name")
		return nil
	}
	l.addBeats(lesson, dir, blocks, base)
	if len(lesson.Beats) == 0 {
		l.problems.addf(head.at, "the lesson needs a ```beat block")
		return nil
	}
	l.addExercises(lesson, path.Join(dir, "exercises"))
	if l.borrower != nil {
		lesson.lend(dir)
	}
	return lesson
}

func (l *Lesson) bilingual() bool { return prefixPattern.MatchString(l.source) }

// A Program is one Go or JavaScript file: one of a course, or a learner's answer.
type Program = lab.Program

// An Action is one thing done to a workflow, after which it runs as far as it can.
type Action struct {
	Text   string   // as written: "run", "crash between charge", "deploy v2/workflow.go"
	Deploy *Program // the new code, if it is a deploy
}

// A Scenario says what to run.
type Scenario struct {
	Name      string // the lesson's ID for its main scenario, and "lesson/name" for the others
	Title     string // may be empty
	Program   Program
	Interrupt string                     // empty for the default
	Runtime   string                     // of JavaScript: "goja", "node", or empty for the default
	Function  string                     // the ID of an Inngest function; empty if the file has one
	Package   string                     // an npm package that it imports and the learner may lack, as "inngest@4"
	Durable   bool                       // a process for each run, and the memo on disk
	Lines     bool                       // a line event before each statement, with its variables, which that keeps alive
	Input     string                     // JSON, or empty for none
	Results   map[string]json.RawMessage // what steps give without being called; only an exercise has any
	Actions   []Action                   // at least one
	Twin      string                     // the Name of the same scenario in the other language, if there is one

	at     Position
	expect []claim
}

// Key is equal for two scenarios of one name that run the same code in the same
// way, so a trace may be cached under it.
func (s Scenario) Key() string {
	parts := []string{s.Name, s.Program.File, s.Program.Source, s.Interrupt, s.Runtime, s.Function, s.Input, fmt.Sprint(s.Durable, s.Lines, s.Results)}
	for _, a := range s.Actions {
		if parts = append(parts, a.Text); a.Deploy != nil {
			parts = append(parts, a.Deploy.Source)
		}
	}
	return fmt.Sprintf("%q", parts)
}

// Continues reports whether s does all that earlier does, and perhaps more after it.
func (s Scenario) Continues(earlier Scenario) bool {
	s.Actions = s.Actions[:min(len(s.Actions), len(earlier.Actions))]
	return s.Key() == earlier.Key()
}

// Newest returns the program that was deployed last, or else the scenario's own.
func (s Scenario) Newest() Program {
	for _, a := range slices.Backward(s.Actions) {
		if a.Deploy != nil {
			return *a.Deploy
		}
	}
	return s.Program
}

// mainName is what a lesson's own blocks call its main scenario.
const mainName = "main"

func runName(lesson, name string) string {
	if name == "" || name == mainName {
		return lesson
	}
	return lesson + "/" + name
}

var scenarioKeys = append(withPrefixes("title", "file", "interrupt", "durable", "lines", "input", "do", "twin", "expect", "runtime", "package"), "name")

// addScenarios reads a lesson's scenario blocks, and puts the main one first.
func (l *loader) addScenarios(lesson *Lesson, dir string, blocks []block) {
	var twins []entry
	for _, b := range ofKind(blocks, "scenario") {
		l.noProse(b)
		es := l.entries(b, scenarioKeys...).in(l.language)
		s := l.setting(es, dir)
		s.Name, s.Title = runName(lesson.ID, l.name(es.optional("name"))), es.optional("title").value
		s.Program, s.Lines, s.expect = l.program(dir, es.required("file")), es.flag("lines"), l.claims(es.all("expect"))
		l.runtime(&s, es)
		if slices.ContainsFunc(lesson.Scenarios, func(other Scenario) bool { return other.Name == s.Name }) {
			l.problems.addf(b.at, "there is already a scenario named %s: give this one a name of its own", s.Name)
			continue
		}
		lesson.Scenarios = append(lesson.Scenarios, s)
		twins = append(twins, es.optional("twin"))
	}
	for i, twin := range twins {
		if other := l.scenarioNamed(lesson, twin); other != nil {
			lesson.Scenarios[i].Twin = other.Name
			other.Twin = cmp.Or(other.Twin, lesson.Scenarios[i].Name)
		}
	}
	slices.SortStableFunc(lesson.Scenarios, func(a, b Scenario) int {
		return strings.Count(a.Name, "/") - strings.Count(b.Name, "/")
	})
}

var packageName = regexp.MustCompile(`^(@[a-z0-9][\w.-]*/)?[a-z0-9][\w.-]*@\d+$`)

// runtime reads where a scenario's JavaScript runs. Only Node has packages.
func (l *loader) runtime(s *Scenario, es entries) {
	runtime, needed := es.optional("runtime"), es.optional("package")
	s.Runtime, s.Package = strings.ToLower(runtime.value), needed.value
	switch {
	case s.Runtime != "" && (s.Runtime != "goja" && s.Runtime != "node" || path.Ext(s.Program.File) == ".go"):
		l.problems.addf(runtime.at, "runtime is goja or node, and only for JavaScript")
	case s.Package != "" && (s.Runtime != "node" || !packageName.MatchString(s.Package)):
		l.problems.addf(needed.at, "package takes an npm package and its major version, such as inngest@4, and goes with runtime: node")
	}
}

// A LackError is what a [Runner] returns for a scenario that needs something that is not installed. The
// lesson goes on without that run.
type LackError struct {
	Text string // sentences that say what to install
}

func (e *LackError) Error() string { return e.Text }

// scenarioNamed returns the lesson's scenario that e names, if it names one.
func (l *loader) scenarioNamed(lesson *Lesson, e entry) *Scenario {
	if e.value == "" {
		return nil
	}
	name := strings.ToLower(e.value)
	if i := slices.IndexFunc(lesson.Scenarios, func(s Scenario) bool { return s.Name == name || s.Name == runName(lesson.ID, name) }); i >= 0 {
		return &lesson.Scenarios[i]
	}
	known := each(lesson.Scenarios, func(s Scenario) string {
		_, name, _ := strings.Cut(s.Name, "/")
		return cmp.Or(name, mainName)
	})
	l.failed(e.at, &UnknownError{"scenario", e.value, known})
	return nil
}

// setting reads the keys that scenarios and exercises share.
func (l *loader) setting(es entries, dir string) Scenario {
	s := Scenario{
		Interrupt: strings.ToLower(es.optional("interrupt").value), Durable: es.flag("durable"),
		Input: es.optional("input").value, Actions: l.actions(es, dir), at: es.block.at,
	}
	if s.Input != "" && !json.Valid([]byte(s.Input)) {
		l.problems.addf(es.optional("input").at, "the input is not JSON: a string needs double quotes")
	}
	if len(s.Actions) == 0 {
		s.Actions = []Action{{Text: "run"}}
	}
	return s
}

func (l *loader) actions(es entries, dir string) (actions []Action) {
	judgesAnswer := es.block.kind == "exercise" || strings.HasSuffix(es.block.kind, "case")
	for _, e := range es.all("do") {
		verb := strings.Fields(e.value)[0]
		rest := e.value[len(verb):]
		action := Action{Text: strings.ToLower(verb) + rest}
		if judgesAnswer && strings.EqualFold(strings.Join(strings.Fields(e.value), " "), deployAnswer) {
			action.Text = deployAnswer
		} else if strings.EqualFold(verb, "deploy") {
			if e.value = strings.TrimSpace(rest); e.value == "" {
				l.problems.addf(e.at, "deploy needs a file")
			}
			action.Deploy = new(l.program(dir, e))
		}
		actions = append(actions, action)
	}
	return actions
}

// program reads the file that e names, relative to dir.
func (l *loader) program(dir string, e entry) Program {
	if e.value == "" {
		return Program{}
	}
	name := path.Join(dir, e.value)
	if path.IsAbs(e.value) {
		name = e.value // for read to refuse
	}
	source, ok := l.read(name, e.at)
	if !ok {
		return Program{}
	}
	if languageOf(name) == "" {
		l.problems.addf(e.at, "%s is not a .go, .js or .ts file", name)
	}
	p := Program{InCourse: name, File: path.Base(name), Source: source}
	if l.compiled && path.Ext(name) == ".go" && !strings.Contains(name, "/exercises/") { // whoever does an exercise in Go has the go tool
		p.Builtin = name
	}
	return p
}
