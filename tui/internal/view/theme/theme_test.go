package theme

import (
	"cmp"
	"image/color"
	"math"
	"regexp"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"reentry/assets"
)

// contrast is the ratio that WCAG 2 defines, from 1 to 21.
func contrast(a, b assets.Color) float64 {
	linear := func(channel uint8) float64 {
		if v := float64(channel) / 255; v > 0.04045 {
			return math.Pow((v+0.055)/1.055, 2.4)
		}
		return float64(channel) / 255 / 12.92
	}
	luminance := func(c assets.Color) float64 {
		r, g, b := c.RGB()
		return 0.2126*linear(r) + 0.7152*linear(g) + 0.0722*linear(b) + 0.05
	}
	return max(luminance(a), luminance(b)) / min(luminance(a), luminance(b))
}

var palettes = map[Theme]assets.Palette{Dark: assets.Dark, Light: assets.Light, Contrast: assets.Contrast}

func TestEveryRoleIsReadable(t *testing.T) {
	const graphics, large, body, enhanced = 3, 3, 4.5, 7
	for theme, least := range map[Theme]struct{ text, selected float64 }{
		Dark: {body, large}, Light: {body, large}, Contrast: {enhanced, body},
	} {
		p := palettes[theme]
		for role, look := range looks {
			want := map[assets.Color]float64{p.Background: least.text, p.CurrentLine: least.text, p.Selection: least.selected}
			if look.hue == border {
				want = map[assets.Color]float64{p.Background: graphics}
			}
			for background, ratio := range want {
				if got := contrast(p.Named()[string(cmp.Or(look.hue, "ink"))], background); got < ratio {
					t.Errorf("%s: role %d on %06x has contrast %.1f, want %.1f", theme.Name(), role, background, got, ratio)
				}
			}
		}
	}
}

func TestColorsAreTheSameAmong256(t *testing.T) {
	for _, theme := range []Theme{Dark, Light, Contrast} {
		p := palettes[theme]
		colors := []assets.Color{p.CurrentLine, p.Selection}
		for _, look := range looks {
			colors = append(colors, p.Named()[string(cmp.Or(look.hue, "ink"))])
		}
		for _, c := range colors {
			r, g, b := c.RGB()
			if nearest := ansi.Convert256(color.RGBA{r, g, b, 0xff}); color.RGBAModel.Convert(nearest) != (color.RGBA{r, g, b, 0xff}) {
				t.Errorf("%s: %06x turns into color %d", theme.Name(), c, nearest)
			}
		}
	}
}

func TestLimitedThemesKeepToTheirSequences(t *testing.T) {
	for theme, allowed := range map[Theme]string{
		{}:    `^x$`,
		None:  "^(x|\x1b\\[[17]mx\x1b\\[m)$",
		Basic: "^(x|\x1b\\[((3[1-6]|[1-47]);?)+mx\x1b\\[m)$",
	} {
		for role := range roles {
			if got := theme.Finish(theme.Paint(role, "x")); !regexp.MustCompile(allowed).MatchString(got) {
				t.Errorf("%q paints role %d as %q", theme.Name(), role, got)
			}
		}
	}
}

func TestABackgroundOutlastsThePaintOnIt(t *testing.T) {
	for opening, line := range map[string]string{
		Dark.styles.opening[CurrentLine]: Dark.Highlight(CurrentLine, Dark.Paint(Hit, "a")+"b"),
		Contrast.styles.backdrop:         Contrast.Finish(Contrast.Paint(Hit, "a") + "b"),
	} {
		if !strings.HasPrefix(line, opening) || !strings.HasSuffix(line, opening+"b"+reset) {
			t.Errorf("%q loses its background", line)
		}
	}
}

func TestNamed(t *testing.T) {
	if got, err := Named("Light"); got != Light || err != nil {
		t.Errorf("Light is %q, %v", got.Name(), err)
	}
	if _, err := Named("sepia"); err == nil || !strings.Contains(err.Error(), "dark, light, contrast, basic, none") {
		t.Errorf("an unknown name gives %v", err)
	}
}

func TestASCIIKeepsEveryCell(t *testing.T) {
	frame := "╭─╮\n" + Dark.Paint(Hit, "●◆■○✓✗") + " 步e\u0301"
	if got, want := Dark.WithASCII(true).Finish(frame), "+-+\n"+Dark.Paint(Hit, "*@#ovx")+" ??e"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	for plain, glyphs := range standIns {
		for _, glyph := range glyphs {
			if ansi.StringWidthWc(string(glyph)) != 1 || ASCII(string(glyph)) != string(plain) {
				t.Errorf("%c is not one cell, or is listed twice", glyph)
			}
		}
	}
}
