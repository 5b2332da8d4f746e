package verify

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"reentry/sim"
	"reentry/sim/lab"
	"reentry/tracer"
)

// examineDeploy judges a life that began on the old code, by one that the new code had to itself.
func (v *verifier) examineDeploy(ctx context.Context, l, fresh *life) (found []Finding, _ error) {
	for _, w := range l.warnings {
		if w.Code == tracer.CodeOrphanedStep || w.Code == tracer.CodeChangedShape {
			f := l.warned(w)
			f.causes = []string{string(w.Code) + " " + w.Step}
			found = append(found, f)
		}
	}
	for _, c := range l.calls {
		twin := fresh.byKey[c.key]
		if !c.old || twin == nil || twin.saved == nil {
			continue
		}
		if moved := movedTo(l, c, fresh); moved != nil {
			return append(found, shifted(c, twin, moved)), nil
		}
		// Go's types show a changed shape as the result is read. JavaScript reads undefined, and goes on.
		change, gone := shapeChange(decoded(c.saved.Value), decoded(twin.saved.Value))
		if lab.Language(v.Program.File) == "go" || change == "" || !goesOnOtherwise(l, fresh) {
			continue
		}
		if reads, err := v.readsField(ctx, c, gone); err != nil || !reads {
			return append(found, reshaped(twin, change)), err
		}
	}
	return found, nil
}

// readsField reports whether the new code goes by a field that only the old code's result has.
// Then it is ready for that shape, and goes on otherwise only since the value is another.
func (v *verifier) readsField(ctx context.Context, old *call, field string) (bool, error) {
	if field == "" {
		return false, nil
	}
	const disguise = "_disguised"
	conduct := func(result string) (string, error) {
		probe := verifier{search: &search{Options: v.Options, pool: v.pool}, input: v.input}
		probe.Results = map[string]json.RawMessage{}
		maps.Copy(probe.Results, v.Results)
		probe.Results[old.name()] = json.RawMessage(result)
		l, err := probe.drive(ctx, schedule{seed: v.Seed})
		if err != nil {
			return "", err
		}
		done := []string{fmt.Sprint(l.outcome, l.result)}
		for _, c := range l.calls {
			if c.saved != nil {
				done = append(done, fmt.Sprint(c.key, marks(l, c)))
			}
		}
		slices.Sort(done)
		return strings.ReplaceAll(fmt.Sprint(done), disguise, ""), nil // to hand a result on whole is not to read it
	}
	return v.stable.get("field of "+old.name()+old.saved.Value, func() (bool, error) {
		with, err := conduct(old.saved.Value)
		if err != nil {
			return false, err
		}
		without, err := conduct(strings.ReplaceAll(old.saved.Value, encoded(field)+":", encoded(field+disguise)+":"))
		return with != without, err
	})
}

// marks are what a step can be known by, apart from its key.
func marks(l *life, c *call) [4]string {
	effects := ""
	for _, e := range l.effects {
		if keyOf(e.Event) == c.key && e.execution == c.attempts {
			effects += e.Text + " " + e.Value + ";"
		}
	}
	return [4]string{c.source, c.saved.Value, c.prints, effects}
}

// movedTo returns the step of the new code that is the old one's, if that is not
// the one that has its key now. It has to be more like it in some way, and less in none.
func movedTo(l *life, old *call, fresh *life) *call {
	was, heir := marks(l, old), marks(fresh, fresh.byKey[old.key])
	for _, other := range fresh.calls {
		if other.key.ID != old.key.ID || other.key == old.key || other.saved == nil {
			continue
		}
		more, less := false, false
		for i, mark := range marks(fresh, other) {
			more, less = more || mark == was[i] && heir[i] != was[i], less || mark != was[i] && heir[i] == was[i] && i > 0
		}
		if more && !less {
			return other
		}
	}
	return nil
}

func decoded(text string) (value any) { // any JSON at all
	_ = json.Unmarshal([]byte(text), &value) // one that was cut short stays nil, and is not compared
	return value
}

// shapeChange says how a value was retyped, or one of its fields renamed or retyped.
// For a renamed field it gives the old name too.
func shapeChange(old, fresh any) (change, gone string) {
	switch {
	case old == nil, fresh == nil:
		return "", ""
	case reflect.TypeOf(old) != reflect.TypeOf(fresh):
		return fmt.Sprintf("it has %s where the new code makes %s", brief(encoded(old)), brief(encoded(fresh))), ""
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
			return fmt.Sprintf("it has the field %s where the new code makes %s", gone, name), gone
		}
	}
	return "", ""
}

func encoded(value any) string {
	text, _ := json.Marshal(value) // it was decoded from JSON
	return string(text)
}

// goesOnOtherwise reports whether the new code did anything else after the deploy than it does by itself.
func goesOnOtherwise(l, fresh *life) bool {
	keys := func(l *life) (keys map[sim.Key]bool) {
		keys = map[sim.Key]bool{}
		for _, a := range l.lastRun {
			keys[a.key] = true
		}
		return keys
	}
	return l.outcome != fresh.outcome || l.result != fresh.result || !maps.Equal(keys(l), keys(fresh)) ||
		slices.ContainsFunc(l.calls, func(c *call) bool {
			twin := fresh.byKey[c.key]
			if c.old || c.attempts != 1 || c.saved == nil || twin == nil || twin.saved == nil {
				return false
			}
			ours, theirs := marks(l, c), marks(fresh, twin)
			return !slices.Equal(ours[1:], theirs[1:])
		})
}
