//go:build !js

package lab

import (
	"context"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"
	"sync"

	"reentry/sim/lab/internal/builddir"
	"reentry/sim/lab/internal/gofile"
)

// build returns an executable that serves p, and that lasts until release.
func (l Lab) build(ctx context.Context, p Program, hooks gofile.Hooks) (exe string, release func(), err error) {
	if hooks.Lines { // the line hooks use every variable, which would hide "declared and not used"
		if _, release, err = l.build(ctx, p, gofile.Hooks{Prints: hooks.Prints, Unwinding: hooks.Unwinding, Guard: hooks.Guard}); err != nil {
			return "", nil, err
		}
		release()
	}
	p = p.cleaned()
	file, err := checkGo(p)
	if err != nil {
		return "", nil, err
	}
	if hooks.Guard == gofile.Sealed {
		if problems := file.Unsealable(); len(problems) > 0 {
			if _, release, err = l.build(ctx, p, gofile.Hooks{}); err != nil { // a misspelled name is on no allow-list either
				return "", nil, err
			}
			release()
			return "", nil, goError(p, problems...)
		}
	}
	tool, err := findGo()
	if err != nil {
		return "", nil, err
	}
	engine, err := builddir.ReadEngine(l.Engine)
	if err != nil {
		return "", nil, err
	}
	slot, err := builddir.Take(l.Home, engine)
	if err != nil {
		return "", nil, fmt.Errorf("cannot set up a folder to build in: %w", err)
	}
	if err := tool.buildOnce(ctx, slot, p, file, hooks); err != nil {
		slot.Release()
		return "", nil, err
	}
	return slot.Executable(), slot.Release, nil
}

// Instrument returns the source of a Go program as it must be compiled in for a [Registry], so that
// its prints have their lines and its defers are recorded. Set lines for [Registry.Lines].
func Instrument(p Program, lines bool) (string, error) {
	file, err := checkGo(p.cleaned())
	if err != nil {
		return "", err
	}
	return file.Observed(gofile.Hooks{Prints: true, Unwinding: true, Lines: lines})
}

// buildOnce fills the slot, and compiles only if nobody has before.
func (g goTool) buildOnce(ctx context.Context, slot *builddir.Slot, p Program, file *gofile.File, hooks gofile.Hooks) error {
	sources := file.AsMain(hooks)
	key := fmt.Sprintf("%.16x", sha256.Sum256(fmt.Append(nil, g.identity, sources)))
	turn, _ := building.LoadOrStore(key, make(semaphore, 1))
	done, err := turn.(semaphore).acquire(ctx)
	if err != nil {
		return err
	}
	defer done()
	if slot.Reuse(key) {
		return nil
	}
	output, err := g.compile(ctx, slot, sources)
	// Retry with fewer hooks, so that errors have the learner's own text and columns. If a hook caused the
	// error, the program runs without it, but a sealed program never runs unsealed.
	for _, fewer := range []gofile.Hooks{
		{Unwinding: hooks.Unwinding, Lines: hooks.Lines, Guard: hooks.Guard}, {Lines: hooks.Lines, Guard: hooks.Guard}, {Lines: hooks.Lines},
	} {
		if err == nil {
			break
		}
		if plainer := file.AsMain(fewer); !slices.Equal(plainer, sources) {
			guardedOutput := output
			sources = plainer
			if output, err = g.compile(ctx, slot, sources); err == nil && hooks.Guard == gofile.Sealed && fewer.Guard != gofile.Sealed {
				return unsealed(p, file.Explain(guardedOutput))
			}
		}
	}
	if err == nil {
		slot.Keep(key)
		return nil
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if hooks.Lines {
		return fmt.Errorf("%s compiles, but the copy that shows its lines does not: %s", p.File, output)
	}
	if problems := file.Explain(output); len(problems) > 0 {
		return goError(p, problems...)
	}
	if _, unfit := g.version(ctx); unfit != nil {
		return unfit
	}
	return fmt.Errorf("go could not build %s (%w): %s", p.File, err, output)
}

// unsealed refuses a program that compiles only without its guard, such as one that calls a method that a
// replacement type lacks.
func unsealed(p Program, problems []gofile.Problem) error {
	first := append(problems, gofile.Problem{Text: "its guarded copy does not compile"})[0]
	return goError(p, gofile.Problem{Line: first.Line, Text: gofile.CannotBlock("this use of the standard library (" + first.Text + ")")})
}

func (g goTool) compile(ctx context.Context, slot *builddir.Slot, sources []gofile.Source) (output string, _ error) {
	release, err := cores.acquire(ctx)
	if err != nil {
		return "", err
	}
	defer release()
	// Files named on the command line are built whatever their build constraints. Linking without symbols is
	// faster, and gives the same stacks.
	args := []string{"build", "-ldflags=-s -w", "-o", filepath.Base(slot.Executable())}
	for _, source := range sources {
		if err := slot.Write(source.Name, source.Text); err != nil {
			return "", err
		}
		args = append(args, source.Name)
	}
	return g.run(ctx, slot.Dir, buildSettings(slot.Dir), args...)
}

// building has a semaphore for each build's key, so that it is compiled once. Other processes
// need none: at worst they make the same file.
var building sync.Map
