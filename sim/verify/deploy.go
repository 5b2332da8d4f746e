package verify

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"reentry/tracer"
)

// examineDeploy compares an execution that began on the old code with one that ran only on the new code.
func (v *verifier) examineDeploy(ctx context.Context, x *execution) (found []Finding, _ error) {
	fresh := v.baseline
	for _, w := range x.warnings {
		if w.Code == tracer.CodeOrphanedStep || w.Code == tracer.CodeChangedShape {
			found = append(found, x.warned(w))
		}
	}
	for _, c := range x.calls {
		other := fresh.byKey[c.key]
		if !c.old || other == nil || other.saved == nil {
			continue
		}
		if moved := movedTo(x, c, fresh); moved != nil {
			text := fmt.Sprintf("After the deploy, this step gets a saved result that belongs to step %s, on line %s. "+
				"Steps that share an ID are matched to saved results by their order. Give the new step an ID of its own.", quoteStep(moved.key), moved.line)
			return append(found, newFinding(tracer.CodeReplayDiffers, other.line, text, cause{code: tracer.CodeReplayDiffers, step: c.key.ID})), nil
		}
		// In Go, decoding the result reports a changed shape. JavaScript reads undefined and continues.
		change, gone := shapeChange(decoded(c.saved.Value), decoded(other.saved.Value))
		if x.isGo || change == "" || !behavesDifferently(x, fresh) {
			continue
		}
		if reads, err := v.readsField(ctx, c, gone); err != nil || !reads {
			text := fmt.Sprintf("The saved result of step %s no longer fits the code: %s. A workflow that began on the old code behaves differently after the deploy. "+
				"Keep accepting the old shape until all such workflows have finished.", quoteStep(c.key), change)
			return append(found, newFinding(tracer.CodeChangedShape, other.line, text, cause{code: tracer.CodeChangedShape, step: c.key.ID})), err
		}
	}
	return found, nil
}

// readsField reports whether the new code reads a field that only the old code's result has.
// If so it handles the old shape, and behaves differently only because the value differs.
func (v *verifier) readsField(ctx context.Context, old *call, field string) (bool, error) {
	if field == "" {
		return false, nil
	}
	const suffix = "_renamed"
	behavior := func(result string) (string, error) {
		x, err := v.drive(ctx, schedule{seed: v.Seed, results: map[string]json.RawMessage{old.name(): json.RawMessage(result)}})
		if err != nil {
			return "", err
		}
		done := []string{fmt.Sprint(x.outcome, x.result)}
		for _, c := range x.calls {
			if c.saved != nil {
				done = append(done, fmt.Sprint(c.key, fingerprint(x, c)))
			}
		}
		slices.Sort(done)
		return strings.ReplaceAll(fmt.Sprint(done), suffix, ""), nil // passing the whole result on does not read the field
	}
	return v.stable.get("field of "+old.name()+old.saved.Value, func() (bool, error) {
		with, err := behavior(old.saved.Value)
		if err != nil {
			return false, err
		}
		without, err := behavior(strings.ReplaceAll(old.saved.Value, encoded(field)+":", encoded(field+suffix)+":"))
		return with != without, err
	})
}

// fingerprint identifies a step without its key: its source line, result, output and effects.
func fingerprint(x *execution, c *call) [4]string {
	effects := ""
	for _, e := range x.effects {
		if keyOf(e.Event) == c.key && e.attempt == c.attempts {
			effects += e.Text + " " + e.Value + ";"
		}
	}
	return [4]string{c.source, c.saved.Value, c.prints, effects}
}

// movedTo returns the step of the new code that corresponds to an old step, if that is not the one
// that now has its key. Its fingerprint must match better in some part, and worse in none but the source.
func movedTo(x *execution, old *call, fresh *execution) *call {
	was, successor := fingerprint(x, old), fingerprint(fresh, fresh.byKey[old.key])
	for _, other := range fresh.calls {
		if other.key.ID != old.key.ID || other.key == old.key || other.saved == nil {
			continue
		}
		more, less := false, false
		for i, mark := range fingerprint(fresh, other) {
			more, less = more || mark == was[i] && successor[i] != was[i], less || mark != was[i] && successor[i] == was[i] && i > 0
		}
		if more && !less {
			return other
		}
	}
	return nil
}

func decoded(text string) (value any) { // any JSON at all
	_ = json.Unmarshal([]byte(text), &value) // a truncated value stays nil, and is not compared
	return value
}

// shapeChange describes how a value's type changed, or how one of its fields was renamed or changed type.
// For a renamed field it also returns the old name.
func shapeChange(old, fresh any) (change, gone string) {
	switch {
	case old == nil, fresh == nil:
		return "", ""
	case reflect.TypeOf(old) != reflect.TypeOf(fresh):
		return fmt.Sprintf("it has %s where the new code returns %s", shorten(encoded(old)), shorten(encoded(fresh))), ""
	}
	if list, ok := old.([]any); ok && len(list) > 0 && len(fresh.([]any)) > 0 {
		return shapeChange(list[0], fresh.([]any)[0])
	}
	oldFields, _ := old.(map[string]any)
	freshFields, _ := fresh.(map[string]any)
	for _, name := range slices.Sorted(maps.Keys(oldFields)) {
		if value, kept := freshFields[name]; !kept {
			gone = name
		} else if change, inner := shapeChange(oldFields[name], value); change != "" {
			return "in its field " + name + ", " + change, inner
		}
	}
	for _, name := range slices.Sorted(maps.Keys(freshFields)) {
		if _, had := oldFields[name]; !had && gone != "" {
			return fmt.Sprintf("it has the field %s where the new code returns %s", gone, name), gone
		}
	}
	return "", ""
}

func encoded(value any) string {
	text, _ := json.Marshal(value) // it was decoded from JSON
	return string(text)
}

// behavesDifferently reports whether the new code did anything different after the deploy than on its own.
func behavesDifferently(x, fresh *execution) bool {
	return x.outcome != fresh.outcome || x.result != fresh.result || !maps.Equal(x.lastKeys(), fresh.lastKeys()) ||
		slices.ContainsFunc(x.calls, func(c *call) bool {
			other := fresh.byKey[c.key]
			if c.old || c.attempts != 1 || c.saved == nil || other == nil || other.saved == nil {
				return false
			}
			ours, theirs := fingerprint(x, c), fingerprint(fresh, other)
			return !slices.Equal(ours[1:], theirs[1:])
		})
}
