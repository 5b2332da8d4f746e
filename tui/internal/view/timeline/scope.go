package timeline

import (
	"slices"

	"reentry/tracer"
)

// A statement links a line event to others. Each field is an index into the
// statements, or -1.
type statement struct {
	first    int32 // of the same call
	previous int32 // the one before it in the same call
	caller   int32 // the one that made that call
}

// A thread is one sequence of statements: a run's own, or those of a step's function.
type thread struct {
	run, goroutine int
	step           Key
}

func (x *indexer) noteStatement(e *tracer.Event) {
	if e.Kind == tracer.Enter || e.Kind == tracer.StepFail {
		clear(x.lastStatement)
	}
	if e.Kind != tracer.Line {
		return
	}
	own, found := thread{e.Run, e.Goroutine, KeyOf(*e)}, statement{first: int32(len(x.statements)), previous: -1, caller: -1}
	if before, begun := x.lastStatement[own]; begun {
		for found.caller = before; found.caller >= 0; found.caller = x.statements[found.caller].caller {
			other := x.statement(found.caller)
			if other.Count < e.Count {
				break
			}
			if other.Count == e.Count && other.Text == e.Text {
				found.first, found.previous = x.statements[found.caller].first, found.caller
			}
		}
	}
	x.lastStatement[own] = int32(len(x.statements))
	x.statements = append(x.statements, found)
}

func (t *Timeline) statement(i int32) Occurrence { return t.occurrence(t.byKind[tracer.Line][i]) }

// A Scope is the variables of one call, as they were before its latest statement.
type Scope struct {
	Statement Occurrence
	Variables []Variable
	Opening   tracer.Vars // the variables before the call's first statement
	AfterHit  bool        // the statement before was answered from the memo
	first     bool        // no statement was before it
}

// A Variable is one in a [Scope], with what the statement before did to it.
type Variable struct {
	tracer.Var
	New, Changed bool
	Was          string
}

func (t *Timeline) scope(i int32) Scope {
	found := Scope{Statement: t.statement(i), Opening: t.statement(t.statements[i].first).Vars(), first: t.statements[i].first == i}
	var before tracer.Vars
	if previous := t.statements[i].previous; previous >= 0 {
		e := t.statement(previous)
		hit, _ := t.byKind[tracer.MemoHit].last(found.Statement.Index)
		before, found.AfterHit = e.Vars(), hit > e.Index && t.trace.At(hit).Line == e.Line
	}
	for _, v := range found.Statement.Vars() {
		variable := Variable{Var: v, New: true}
		if at := slices.IndexFunc(before, func(old tracer.Var) bool { return old.Name == v.Name }); at >= 0 {
			variable = Variable{Var: v, Changed: before[at].Value != v.Value, Was: before[at].Value}
		}
		found.Variables = append(found.Variables, variable)
	}
	return found
}

// ownScope returns the scope of a line event, and an empty one for any other event.
func (s State) ownScope() Scope {
	if s.Event.Kind != tracer.Line {
		return Scope{}
	}
	return s.t.scope(int32(s.Count(tracer.Line) - 1))
}

// Scopes returns the call of the latest statement, and then its nearest callers.
// If that call is over, ended is the event that says so. An entry starts with none.
func (s State) Scopes() (scopes []Scope, ended Occurrence) {
	const most = 4
	t, last := s.t, int32(s.Count(tracer.Line)-1)
	if entered, _ := t.byKind[tracer.Enter].last(s.Index); last < 0 || t.statement(last).Index < entered {
		return nil, ended
	}
	for i := last; i >= 0 && len(scopes) < most; i = t.statements[i].caller {
		scopes = append(scopes, t.scope(i))
	}
	line := scopes[0].Statement
	endings := []tracer.Kind{tracer.Return, tracer.Crash, tracer.Stop}
	if line.Step != "" {
		endings = append(endings, tracer.MemoSave, tracer.StepFail)
	} else if t.trace.Header.Interrupt != "resume" { // under which a run keeps its variables
		endings = append(endings, tracer.Interrupt)
	}
	until := s.Index
	for _, kind := range endings {
		if at, found := t.byKind[kind].beyond(line.Index, Forward); found && at <= until {
			until, ended = at, t.occurrence(int32(at))
		}
	}
	return scopes, ended
}

// HasLines reports whether the trace has an event for each statement.
func (t *Timeline) HasLines() bool { return len(t.statements) > 0 }

// Counterpart returns the event that best matches a state in another execution of the
// same scenario, such as the one with line events.
func (t *Timeline) Counterpart(other State) int {
	for ; other.Index >= 0; other = other.t.At(other.Index - 1) {
		alike := t.byKind[other.Event.Kind]
		if nth := other.Count(other.Event.Kind); nth <= len(alike) {
			return int(alike[nth-1])
		}
	}
	return -1
}
