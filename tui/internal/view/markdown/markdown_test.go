package markdown

import (
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"reentry/tui/internal/view/text"
	"reentry/tui/internal/view/theme"
)

const table = "| Name | What it does | N |\n|---|---|--:|\n| park | never resolves the promise | 3 |\n"

func TestLayout(t *testing.T) {
	for name, c := range map[string]struct {
		source string
		width  int
		want   string
	}{
		"paragraphs":   {"one *two*\n**three** `four`\n\nfive", 14, "one two three\nfour\n\nfive"},
		"hard break":   {"one\\\ntwo", 20, "one\ntwo"},
		"heading":      {"# One\ntwo", 20, "One\n\ntwo"},
		"nested list":  {"- one two three\n  - four\n- five", 10, "• one two\n  three\n  • four\n• five"},
		"loose list":   {"9. one\n\n10. two", 20, "9. one\n\n10. two"},
		"quote":        {"> one two\n>\n> three", 7, "│ one\n│ two\n│\n│ three"},
		"code":         {"```go\nif a {\n\tb()\n}\n```", 20, "  if a {\n      b()\n  }"},
		"link":         {"[Go](https://go.dev) <https://go.dev>", 40, "Go (https://go.dev) https://go.dev"},
		"entities":     {"&lt;&amp;lt; \\&amp; \\* `&lt;`", 40, "<&lt; &amp; * &lt;"},
		"controls":     {"a&#27;[2J \x1b[2J &#x202e;", 40, `a\x1b[2J \x1b[2J \u202e`},
		"markup":       {"a <b> <!-- c -->\n\n<!-- d -->\n\n<script>\ne\n</script>", 40, "a <b>\n\n<script>\ne\n</script>"},
		"Chinese":      {"步骤只运行\n**一次**，然后保存。", 14, "步骤只运行一\n次，然后保存。"},
		"CJK emphasis": {"这是**「一次」**的意思", 40, "这是「一次」的意思"},
		"table":        {table, 35, "Name  What it does                N\n───────────────────────────────────\npark  never resolves the promise  3"},
		"narrow table": {table, 18, "• Name: park\n  What it does:\n  never resolves\n  the promise\n  N: 3"},
	} {
		for _, source := range []string{c.source, strings.ReplaceAll(c.source, "\n", "\r\n")} {
			if got := strings.Join(Render(theme.Theme{}, source, c.width), "\n"); got != c.want {
				t.Errorf("%s: %q gives\n%s\nwant\n%s", name, source, got, c.want)
			}
		}
	}
}

func TestHTML(t *testing.T) {
	for source, want := range map[string]string{
		"a key for\n`charge`":         "a key for\n<code>charge</code>",
		"`charge`\nruns *twice*\nnow": "<code>charge</code>\nruns <em>twice</em>\nnow",
		"步骤只运行\n一次":                   "步骤只运行一次",
		"这是**「一次」**的意思":               "这是<strong>「一次」</strong>的意思",
		"**注意：**手順は**一度だけ。**です":       "<strong>注意：</strong>手順は<strong>一度だけ。</strong>です",
		"2 ** 3 and `**a**`":          "2 ** 3 and <code>**a**</code>",
		"[a](javascript:alert(1))":    `<a href="">a</a>`,
	} {
		for _, saved := range []string{source, strings.ReplaceAll(source, "\n", "\r\n")} {
			if got := InlineHTML(saved); got != want {
				t.Errorf("%q gives %q, want %q", saved, got, want)
			}
		}
	}
}

func TestPaint(t *testing.T) {
	got := strings.Join(Render(theme.Dark, "**a** `b`\n```go\nreturn\n```", 20), "\n")
	for role, word := range map[theme.Role]string{theme.Strong: "a", theme.Code: "b", theme.Keyword: "return"} {
		if !strings.Contains(got, theme.Dark.Paint(role, word)) {
			t.Errorf("%q is not painted in %q", word, got)
		}
	}
}

func TestPlainDrawsNothing(t *testing.T) {
	got := strings.Join(Plain("> **one**\ntwo\n\n---\n\n- three\n\n"+table, 0), "\n")
	want := "> one two\n\n- three\n\n- Name: park\n  What it does: never resolves the promise\n  N: 3"
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestAnySourceFitsAndHoldsOnlyStyles(t *testing.T) {
	style := regexp.MustCompile("\x1b\\[[0-9;]*m")
	piece := rapid.SampledFrom([]string{
		"\n", "\n\n", " ", "word", "步骤。", "*", "**", "`", "```", "- ", "1. ", "> ", "# ", "---", table, "|", "<a", ">",
		"[a](&#27;)", "<x:\u009b>", "&#27;[2J", "&#0;", "&NewLine;", "\x1b]0;", "\x00", "\r", "\t", "\xff",
	})
	rapid.Check(t, func(t *rapid.T) {
		source := strings.Join(rapid.SliceOfN(piece, 0, 30).Draw(t, "source"), "")
		width := rapid.IntRange(0, 50).Draw(t, "width")
		for _, line := range Render(theme.Dark, source, width) {
			if bare := style.ReplaceAllString(line, ""); text.Safe(bare) != bare || text.Width(line) > width {
				t.Fatalf("line %q is unsafe or too wide", line)
			}
		}
	})
}
