package verify

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"reentry/sim/lab"
	"reentry/tracer"
)

// behaviorWith returns what the workflow does if a step has the given result, by step, without the text that mask matches.
func (v *verifier) behaviorWith(ctx context.Context, given *call, result string, mask *regexp.Regexp) (map[string]string, error) {
	x, err := v.drive(ctx, schedule{seed: v.Seed, results: map[string]json.RawMessage{given.name(): json.RawMessage(result)}})
	if err != nil {
		return nil, err
	}
	done := map[string]string{}
	add := func(step string, facts ...any) {
		done[mask.ReplaceAllString(step, "")] += mask.ReplaceAllString(fmt.Sprint(facts...), "")
	}
	add("", x.outcome, x.result)
	for _, c := range x.calls {
		if c.saved != nil {
			add(c.key.ID, "saved ", c.saved.Value)
		}
	}
	for _, e := range x.trace.All() {
		if e.Kind == tracer.Effect || e.Kind == tracer.Request {
			add(e.Step, e.Text, e.Value)
		}
	}
	return done, nil
}

// Masks for [verifier.behaviorWith]. Digits vary from one execution to the next, if they are times.
var renamedOnly, renamedOrDigits = regexp.MustCompile(renamed), regexp.MustCompile(renamed + `|\d`)

// dependsOn reports whether some step, or the ending, differs between two results of a step but not between two controls.
func (v *verifier) dependsOn(ctx context.Context, c *call, what string, mask *regexp.Regexp, results, controls [2]string) (bool, error) {
	return v.stable.get(fmt.Sprint(what, " in the result of ", c.line), func() (_ bool, err error) {
		var seen [4]map[string]string
		for i, result := range append(results[:], controls[:]...) {
			if seen[i], err = v.behaviorWith(ctx, c, result, mask); err != nil || i == 1 && maps.Equal(seen[0], seen[1]) {
				return false, err
			}
		}
		return slices.ContainsFunc(slices.Collect(maps.Keys(merged(seen[0], seen[1]))), func(step string) bool {
			return seen[0][step] != seen[1][step] && seen[2][step] == seen[3][step]
		}), nil
	})
}

var (
	savedDate = regexp.MustCompile(`"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z"`)
	// missingMethod matches V8's errors, which name the value, and goja's.
	missingMethod = regexp.MustCompile(`(?:(\w+)\??\.)?(\w+) is not (?:a function|iterable)|has no member`)
	dateMethod    = regexp.MustCompile(`^[gs]et(UTC)?(Time|FullYear|Month|Date|Day|Hours|Minutes)$|^to\w+String$`)
)

// needsLost reports whether a JavaScript workflow depends on what JSON lost from a step's result. Either it fails
// on a missing method, or it computes with a Date: then dates matter to it as numbers, but not as the saved strings.
func (v *verifier) needsLost(ctx context.Context, x *execution, c *call) (bool, error) {
	if c == nil || c.saved == nil {
		return false, nil
	}
	failures, saved := x.cause, c.saved.Value
	for _, failed := range x.failures() {
		failures += "\n" + failed.saved.Text
	}
	hasDate := savedDate.MatchString(saved)
	if m := missingMethod.FindStringSubmatch(failures); m != nil {
		declared, _, _ := strings.Cut(c.source, "await")
		isNamed := regexp.MustCompile(`\b` + cmp.Or(m[1], m[2]) + `\b`).MatchString(declared + saved)
		return isNamed || hasDate && dateMethod.MatchString(m[2]), nil
	}
	if !hasDate || !json.Valid([]byte(saved)) {
		return false, nil
	}
	with := func(date string) string { return savedDate.ReplaceAllString(saved, date) }
	return v.dependsOn(ctx, c, "the dates", renamedOrDigits, [2]string{with("1000000000000"), with("4000000000000")},
		[2]string{with(`"2001-09-09T01:46:40.000Z"`), with(`"2096-10-02T07:06:40.000Z"`)})
}

// dropHarmlessLosses keeps a JavaScript lossy-result only for the last step whose loss matters.
func (v *verifier) dropHarmlessLosses(ctx context.Context, x *execution) error {
	found := false
	for i, w := range slices.Backward(x.warnings) {
		if w.Code != tracer.CodeLossyResult || x.isGo || v.Strict || x.trial.Interrupt == lab.NoInterrupt {
			continue
		}
		c := x.byKey[keyOf(w)]
		needs, err := v.needsLost(ctx, x, c)
		if err != nil {
			return err
		}
		if !needs && c != nil && c.saved != nil && !savedDate.MatchString(c.saved.Value) {
			v.mu.Lock()
			v.list(lossyNote, "line "+c.line.String()) // a Date keeps all of its value, but a Map does not
			v.mu.Unlock()
		}
		if !needs || found {
			x.warnings = slices.Delete(x.warnings, i, i+1)
		}
		found = found || needs
	}
	return nil
}
