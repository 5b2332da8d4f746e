package text

import (
	"slices"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"

	"reentry/tui/internal/view/theme"
)

func TestSafe(t *testing.T) {
	for in, want := range map[string]string{
		"plain 步骤 é":         "plain 步骤 é",
		"\x1b]0;title\a":     `\x1b]0;title\x07`,
		"a\r\nb\x7f":         `a\r\nb\x7f`,
		"\u009b2J \x9b2J":    `\u009b2J \x9b2J`,
		"a\u202eb\u2066":     `a\u202eb\u2066`,
		"\xff\xe6\xad\ufffd": `\xff\xe6\xad` + "\ufffd",
		"\ta\t步\tb":          "    a   步  b",
		"\u2764\ufe0f 👍🏽":    "\u2764\ufe0f 👍🏽",
		"👨\u200d💻":           "👨\u200d💻",
	} {
		if got := Safe(in); got != want {
			t.Errorf("Safe(%q) = %q, want %q", in, got, want)
		}
	}
}

func TestFitAndCut(t *testing.T) {
	bad := func(s string) string { return theme.Dark.Paint(theme.Bad, s) }
	for _, c := range []struct{ got, want string }{
		{Fit("ab", 4), "ab  "},
		{Fit("abcde", 4), "abc…"},
		{Fit("步骤三", 4), "步 …"},
		{Fit("ab", -1), ""},
		{Fit(bad("abcde"), 3), bad("ab") + "…"},
		{FitRight("ab", 4), "  ab"},
		{Center("ab", 5), " ab  "},
		{Spread("left side", "right", 11), "left… right"},
		{Cut("步骤三", 1, 5), " 骤 "},
		{Cut("ae\u0301b", 0, 2), "ae\u0301"},
		{Cut("ae\u0301b", 2, 3), "b"},
		{Cut(bad("abcde"), 1, 3), bad("bc")},
	} {
		if c.got != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}

func TestWrap(t *testing.T) {
	bad := func(s string) string { return theme.Dark.Paint(theme.Bad, s) }
	for _, c := range []struct {
		in    string
		width int
		want  []string
	}{
		{"one two three", 7, []string{"one two", "three"}},
		{"  one two\n\nthree", 6, []string{"  one", "two", "", "three"}},
		{"a abcdefgh", 4, []string{"a", "abcd", "efgh"}},
		{"步骤保存。然后", 8, []string{"步骤保", "存。然后"}},
		{"これは「ステップ」です", 8, []string{"これは", "「ステッ", "プ」です"}},
		{"调用Step函数", 6, []string{"调用", "Step函", "数"}},
		{"a " + bad("bb cc") + " d", 4, []string{"a " + bad("bb"), bad("cc") + " d"}},
	} {
		if got := Wrap(c.in, c.width); !slices.Equal(got, c.want) {
			t.Errorf("Wrap(%q, %d) = %q, want %q", c.in, c.width, got, c.want)
		}
	}
}

func TestBoxesJoinAndOverlay(t *testing.T) {
	box := Box{Title: "Memo", Note: "1/2"}.Draw(theme.Theme{}, []string{"步骤步骤步"}, 12, 3)
	got := strings.Join(Overlay(Beside(box, []string{"ab"}), []string{"##"}), "\n")
	if want := "╭─ Memo ───╮ab\n│ 步骤## … │  \n╰──── 1/2 ─╯  "; got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func paintedText() *rapid.Generator[string] {
	word := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{" ", "word", "步骤", "。", "「", "e\u0301", "👩‍👧"}))
	return rapid.Custom(func(t *rapid.T) string {
		var b strings.Builder
		for _, w := range rapid.SliceOfN(word, 0, 12).Draw(t, "words") {
			b.WriteString(theme.Dark.Paint(theme.Role(len(w)%3), Safe(w)))
		}
		return b.String()
	})
}

func TestABoxHasExactlyItsSize(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		width, height := rapid.IntRange(0, 30).Draw(t, "width"), rapid.IntRange(0, 5).Draw(t, "height")
		s := paintedText().Draw(t, "text")
		box := Box{Title: s, Note: s}.Draw(theme.Dark, []string{s, s}, width, height)
		if len(box) != height {
			t.Fatalf("%d lines", len(box))
		}
		for _, line := range box {
			if got := ansi.StringWidthWc(line); got != width {
				t.Fatalf("%q is %d cells", line, got)
			}
		}
	})
}

func TestWrappingFitsAndLosesOnlySpaces(t *testing.T) {
	ink := func(s string) string { return strings.ReplaceAll(ansi.Strip(s), " ", "") }
	rapid.Check(t, func(t *rapid.T) {
		s, width := paintedText().Draw(t, "text"), rapid.IntRange(4, 30).Draw(t, "width")
		lines := Wrap(s, width)
		if Widest(lines) > width || ink(strings.Join(lines, "")) != ink(s) {
			t.Fatalf("wrapped as %q", lines)
		}
	})
}

func TestALineIsLaidOutAsItsTextIs(t *testing.T) {
	word := rapid.SampledFrom([]string{" ", "  ", "word", "a", "步骤", "。", "「", "e\u0301", "averylongwordindeed"})
	spans := rapid.Map(word, func(w string) Span { return Span{Text: w, Role: theme.Role(len(w))} })
	rapid.Check(t, func(t *rapid.T) {
		line, width := Line(rapid.SliceOfN(spans, 0, 12).Draw(t, "spans")), rapid.IntRange(4, 30).Draw(t, "width")
		if got, want := line.Fit(width).String(), Fit(line.String(), width); got != want {
			t.Fatalf("fitted as %q, want %q", got, want)
		}
		rows := line.Hang(Bare("> "), width)
		if got, want := Paint(theme.Theme{}, rows), Hang("> ", line.String(), width); !slices.Equal(got, want) {
			t.Fatalf("wrapped as %q, want %q", got, want)
		}
		for _, span := range slices.Concat(rows...) {
			if strings.Contains(span.Text, "步") && span.Role != theme.Role(len("步骤")) {
				t.Fatalf("%q lost its role", span.Text)
			}
		}
	})
}
