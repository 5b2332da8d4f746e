package cli

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"reentry/sim/verify"
	"reentry/tracer"
	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/timeline"
)

// Results are what verify prints. Their fields are the summary line of --json.
type results struct {
	Kind      string         `json:"kind"`
	Functions *int           `json:"functions,omitempty"`
	Schedules int            `json:"schedules"`
	Findings  int            `json:"findings"`
	Planned   int            `json:"planned"`
	Complete  bool           `json:"complete"`
	Stopped   int            `json:"stopped"`
	Unreached []verify.Place `json:"unreached"`
	Rows      []row          `json:"results,omitempty"`
	Notes     []string       `json:"notes,omitempty"`
	Text      string         `json:"text"`

	findings []finding
}

type finding struct {
	Kind     string      `json:"kind"`
	Code     tracer.Code `json:"code"`
	Function string      `json:"function,omitempty"`
	verify.Place
	Text      string   `json:"text"`
	Lesson    string   `json:"lesson"`
	Reproduce []string `json:"reproduce"`

	path   string // from the current folder
	shared verify.SharedCall
}

// A row is about one function of a project, or one file that could not be loaded.
type row struct {
	Function string `json:"function,omitempty"`
	File     string `json:"file"`
	Steps    int    `json:"steps"`
	Reached  int    `json:"reached"`
	Findings int    `json:"findings"`
	Complete bool   `json:"complete"`
	Text     string `json:"text"`
}

// pathOf returns the path from the current folder to a file that a report names.
func (t *target) pathOf(file string) string {
	return filepath.Join(filepath.Dir(t.file), cmp.Or(file, filepath.Base(t.file)))
}

func (v *verification) results(targets []*target) results {
	r := results{Kind: "summary", Complete: true, Unreached: []verify.Place{}}
	for _, t := range targets {
		c := t.Coverage
		r.Schedules, r.Planned, r.Stopped = r.Schedules+c.Tried, r.Planned+c.Planned, r.Stopped+c.Stopped
		r.Complete = r.Complete && t.Err == nil && c.Complete()
		for _, f := range t.Findings {
			told := finding{"finding", f.Code, "", verify.Place{File: f.File, Line: f.Line}, f.Text, f.Lesson(), v.reproduce(t, f), t.pathOf(f.File), f.Shared}
			told.shared.File = t.pathOf(f.Shared.File)
			if v.isProject {
				told.Function, told.File = t.Function, told.path
			}
			sameBug := func(other finding) bool {
				return other.Function != told.Function && (other.Place == told.Place && other.Code == f.Code || f.Shared.Effect != "" && other.shared == told.shared)
			}
			if !slices.ContainsFunc(r.findings, sameBug) {
				r.findings = append(r.findings, told)
			}
		}
		for _, step := range c.Unreached {
			if step.File = cmp.Or(step.File, filepath.Base(t.file)); v.isProject {
				step.File = t.pathOf(step.File)
			}
			r.Unreached = append(r.Unreached, step)
		}
	}
	if r.Findings = len(r.findings); v.isProject {
		r.describeProject(targets)
	} else {
		r.Notes, r.Text = targets[0].Notes, targets[0].Summary()
	}
	return r
}

// describeProject adds a row for each function, each note once, and a total.
func (r *results) describeProject(targets []*target) {
	functions, incomplete, about := 0, 0, map[string][]string{}
	for _, t := range targets {
		c := t.Coverage
		added := row{t.Function, t.file, c.Steps, c.Steps - len(c.Unreached), len(t.Findings), t.Err == nil && c.Complete(), t.Brief()}
		if t.Err != nil {
			added.Text = "Not verified: " + t.failure().Error()
		}
		if r.Rows = append(r.Rows, added); t.Function == "" {
			continue
		}
		if functions++; !added.Complete {
			incomplete++
		}
		for _, note := range t.Notes {
			about[note] = append(about[note], t.Function)
		}
	}
	for _, note := range slices.Sorted(maps.Keys(about)) {
		who := strings.Join(about[note], ", ")
		if len(about[note]) > 3 {
			who = timeline.Plural(len(about[note]), "function")
		}
		r.Notes = append(r.Notes, who+": "+note)
	}
	r.Functions, r.Text = &functions, fmt.Sprintf("%s in %s, after %s.", timeline.Plural(r.Findings, "finding"), timeline.Plural(functions, "function"), timeline.Plural(r.Schedules, "schedule"))
	if incomplete > 0 {
		r.Text += fmt.Sprintf(" Incomplete: %s.", timeline.Plural(incomplete, "function"))
	}
	if unloaded := len(targets) - functions; unloaded > 0 {
		r.Text += fmt.Sprintf(" Not loaded: %s.", timeline.Plural(unloaded, "file"))
	}
}

func (v *verification) print(r results) {
	if v.json {
		for _, f := range r.findings {
			v.printJSONLine(f)
		}
		v.printJSONLine(r)
		return
	}
	for _, f := range r.findings {
		v.linef("%s:%d: %s: %s", text.Safe(f.path), f.Line, f.Code, text.Safe(f.Text))
		v.linef("    Show it: reentry %s", strings.Join(each(f.Reproduce, shellWord), " "))
		v.linef("    Lesson:  reentry %s\n", f.Lesson)
	}
	for _, note := range r.Notes {
		v.linef("%s", text.Safe(note))
	}
	if len(r.Notes) > 0 && v.isProject {
		v.println("")
	}
	for _, row := range r.Rows {
		if row.Function != "" {
			row.Text = fmt.Sprintf("%s (%s): %s", row.Function, row.File, row.Text)
		}
		v.linef("%s", text.Safe(row.Text))
	}
	v.linef("%s", text.Safe(r.Text))
}
