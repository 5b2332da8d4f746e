package verify

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"regexp"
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
		if x.isGo || !behavesDifferently(x, fresh) && (change != "" || !x.writesAfterDeploy()) {
			continue
		}
		if change == "" {
			if field, err := v.neededField(ctx, x, c, other); err != nil || field != "" {
				text := fmt.Sprintf("The new code reads the field %s from the result of step %s, but a workflow that began on the old code never saved it, and gets undefined. "+
					"Give the field a default with ??, or get it in a new step.", shorten(field), quoteStep(c.key))
				return append(found, newFinding(tracer.CodeChangedShape, other.line, text, cause{code: tracer.CodeChangedShape, step: c.key.ID})), err
			}
		} else if reads, err := v.readsField(ctx, c, gone); err != nil || !reads {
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
	return v.stable.get("field of "+old.name()+old.saved.Value, func() (bool, error) {
		mask := regexp.MustCompile(renamed)
		with, err := v.behaviorWith(ctx, old, old.saved.Value, mask)
		if err != nil {
			return false, err
		}
		without, err := v.behaviorWith(ctx, old, hide(old.saved.Value, field), mask)
		return !maps.Equal(with, without), err
	})
}

const renamed = "_renamed"

// hide renames a field. It is not removed, because passing the whole result on does not count as reading it.
func hide(result, field string) string {
	return strings.ReplaceAll(result, encoded(field)+":", encoded(field+renamed)+":")
}

// neededField returns a field that only the new code's result has, and that the code reads with no default.
func (v *verifier) neededField(ctx context.Context, x *execution, old, fresh *call) (string, error) {
	code, result := fmt.Sprint(x.sources), fresh.saved.Value
	for _, field := range addedFields(decoded(old.saved.Value), decoded(result)) {
		if regexp.MustCompile(fmt.Sprintf(withDefault, regexp.QuoteMeta(field))).MatchString(code) {
			continue
		}
		if needs, err := v.dependsOn(ctx, fresh, field, [2]string{result, hide(result, field)}, [2]string{result, result}); needs || err != nil {
			return field, err
		}
	}
	return "", nil
}

// withDefault matches JavaScript that provides for a missing field.
const withDefault = `\b%[1]s\s*(\?\?|\|\|\s*["'\d[{]|[!=]==?\s*undefined|[!=]=\s*null)|["']%[1]s["'] in |[{,]\s*%[1]s\s*=[^=>]`

func addedFields(old, fresh any) (added []string) {
	oldList, _ := old.([]any)
	if list, _ := fresh.([]any); len(list) > 0 && len(oldList) > 0 {
		return addedFields(oldList[0], list[0])
	}
	oldFields, _ := old.(map[string]any)
	fields, _ := fresh.(map[string]any)
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if value, had := oldFields[name]; !had {
			added = append(added, name)
		} else if value != nil {
			added = append(added, addedFields(value, fields[name])...)
		}
	}
	return added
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

// writesAfterDeploy reports whether the new code sent anything, which a missing field may have changed.
func (x *execution) writesAfterDeploy() bool {
	return slices.ContainsFunc(x.calls, func(c *call) bool { return !c.old && len(x.requestsIn(c.key)) > 0 })
}
