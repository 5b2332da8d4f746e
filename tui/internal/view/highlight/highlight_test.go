package highlight

import (
	"slices"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"

	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/theme"
)

func TestTokensTakeTheirRoles(t *testing.T) {
	for _, c := range []struct {
		language, source, token string
		role                    theme.Role
	}{
		{"go", "\treturn nil", "return", theme.Keyword},
		{"go", "var n int", "int", theme.Type},
		{"go", `sim.Step(ctx, "a\"b")`, "Step", theme.Function},
		{"go", `sim.Step(ctx, "a\"b")`, `"a\"b"`, theme.String},
		{"go", "x := 1.5 // why", "1.5", theme.Number},
		{"go", "x := 1.5 // why `", "// why `", theme.Comment},
		{"go", "/* one\n\nif two\n*/ x", "if two", theme.Comment},
		{"go", "s := `one\nif two\\`\nfor", "for", theme.Keyword},
		{"js", "s = `one\\`\nif two`", "if two`", theme.String},
		{"js", "await step.run('a')", "await", theme.Keyword},
		{"js", "p.catch(f)", "catch", theme.Function},
		{"js", "r = /`\"/g; let x", "let", theme.Keyword},
	} {
		got := strings.Join(Lines(theme.Dark, c.language, c.source), "\n")
		if !strings.Contains(got, theme.Dark.Paint(c.role, c.token)) {
			t.Errorf("%s in %q is not painted as role %d: %q", c.token, c.source, c.role, got)
		}
	}
}

func TestLineEndingsMakeNoDifference(t *testing.T) {
	want := Lines(theme.Dark, "go", "package a\n\nvar b int")
	if got := Lines(theme.Dark, "go", "package a\r\n\r\nvar b int\r\n"); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestPaintingChangesNoTextAndARangeAgreesWithTheWhole(t *testing.T) {
	piece := rapid.SampledFrom([]string{"/*", "*/", "//", "`", `"`, `\`, "if", " ", "\t", "f(", "步", "\x1b[2J", "\xff", "= /"})
	line := rapid.Map(rapid.SliceOfN(piece, 0, 6), func(p []string) string { return strings.Join(p, "") })
	rapid.Check(t, func(t *rapid.T) {
		lines := rapid.SliceOfN(line, 1, 8).Draw(t, "lines")
		language := rapid.SampledFrom([]string{"go", "js", "text"}).Draw(t, "language")
		whole := Range(theme.Dark, language, lines, 0, len(lines))
		for i, painted := range whole {
			if got, want := ansi.Strip(painted), text.Safe(lines[i]); got != want {
				t.Fatalf("line %d reads %q, want %q", i, got, want)
			}
			if alone := Range(theme.Dark, language, lines, i, i+1)[0]; alone != painted {
				t.Fatalf("line %d is %q alone and %q in the whole", i, alone, painted)
			}
		}
	})
}
