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
		if text, err := v.misfit(ctx, x, c, other); text != "" || err != nil {
			return append(found, newFinding(tracer.CodeChangedShape, other.line, text, cause{code: tracer.CodeChangedShape, step: c.key.ID})), err
		}
	}
	return found, nil
}

// misfit says how an old step's saved result no longer fits the new code, or returns "".
// In Go, decoding the result reports that. JavaScript reads undefined and continues.
func (v *verifier) misfit(ctx context.Context, x *execution, old, fresh *call) (string, error) {
	change, gone, added := shapeChange(decoded(old.saved.Value), decoded(fresh.saved.Value))
	sends := func(c *call) bool { return !c.old && len(x.requestsIn(c.key)) > 0 } // a missing field may have changed what
	if x.isGo || !behavesDifferently(x, v.baseline) && (change != "" || !slices.ContainsFunc(x.calls, sends)) {
		return "", nil
	}
	reads := func(c *call, field string, mask *regexp.Regexp) (bool, error) {
		// The field is renamed and not removed, because passing the whole result on does not count as reading it.
		result := c.saved.Value
		hidden := strings.ReplaceAll(result, encoded(field)+":", encoded(field+renamed)+":")
		return v.dependsOn(ctx, c, field+result, mask, [2]string{result, hidden}, [2]string{result, result})
	}
	if gone != "" { // code that reads the old field handles the old shape, and differs only because the value does
		if handles, err := reads(old, gone, renamedOnly); handles || err != nil {
			return "", err
		}
	}
	if change != "" {
		return fmt.Sprintf("The saved result of step %s no longer fits the code: %s. A workflow that began on the old code behaves differently after the deploy. "+
			"Keep accepting the old shape until all such workflows have finished.", quoteStep(old.key), change), nil
	}
	for _, field := range added {
		if regexp.MustCompile(fmt.Sprintf(withDefault, regexp.QuoteMeta(field))).MatchString(fmt.Sprint(x.sources)) {
			continue
		}
		if needs, err := reads(fresh, field, renamedOrDigits); needs || err != nil {
			return fmt.Sprintf("The new code reads the field %s from the result of step %s, but a workflow that began on the old code never saved it, and gets undefined. "+
				"Give the field a default with ??, or get it in a new step.", shorten(field), quoteStep(old.key)), err
		}
	}
	return "", nil
}

const renamed = "_renamed"

// withDefault matches JavaScript that provides for a missing field.
const withDefault = `\b%[1]s\s*(\?\?|\|\|\s*["'\d[{]|[!=]==?\s*undefined|[!=]=\s*null)|["']%[1]s["'] in |[{,]\s*%[1]s\s*=[^=>]`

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
// For a renamed field it also returns the old name. With no such change, it returns the fields that were added.
func shapeChange(old, fresh any) (change, gone string, added []string) {
	if old != nil && fresh != nil && reflect.TypeOf(old) != reflect.TypeOf(fresh) {
		return fmt.Sprintf("it has %s where the new code returns %s", shorten(encoded(old)), shorten(encoded(fresh))), "", nil
	}
	oldList, _ := old.([]any)
	if list, _ := fresh.([]any); len(list) > 0 && len(oldList) > 0 {
		return shapeChange(oldList[0], list[0])
	}
	oldFields, _ := old.(map[string]any)
	freshFields, _ := fresh.(map[string]any)
	for _, name := range slices.Sorted(maps.Keys(oldFields)) {
		if value, kept := freshFields[name]; !kept {
			gone = name
		} else if change, inner, more := shapeChange(oldFields[name], value); change != "" {
			return "in its field " + name + ", " + change, inner, nil
		} else if oldFields[name] != nil {
			added = append(added, more...)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(freshFields)) {
		if _, had := oldFields[name]; !had && gone != "" {
			return fmt.Sprintf("it has the field %s where the new code returns %s", gone, name), gone, nil
		} else if !had {
			added = append(added, name)
		}
	}
	return "", "", added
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
