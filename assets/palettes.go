// Package assets holds the colors of the themes.
package assets

// A Color is 0xRRGGBB.
type Color uint32

// RGB returns the three channels.
func (c Color) RGB() (r, g, b uint8) { return uint8(c >> 16), uint8(c >> 8), uint8(c) }

// A Palette is a handful of colors that go together. Which meaning takes
// which hue is decided once, for all palettes, by the theme that uses them. Each
// is one of xterm's 256, so it looks the same in tmux and without true color.
type Palette struct {
	Background, CurrentLine, Selection Color
	Text, Dim, Border                  Color

	Red, Orange, Yellow, Green, Cyan, Blue, Purple Color
}

// Dark is for terminals with a dark background.
var Dark = Palette{
	Background: 0x1c1c1c, CurrentLine: 0x303030, Selection: 0x444444,
	Text: 0xe4e4e4, Dim: 0xa8a8a8, Border: 0x6c6c6c,
	Red: 0xff8787, Orange: 0xffaf5f, Yellow: 0xffd787, Green: 0x87d787,
	Cyan: 0x5fd7d7, Blue: 0x87afff, Purple: 0xd7afff,
}

// Light is for terminals with a light background.
var Light = Palette{
	Background: 0xffffff, CurrentLine: 0xeeeeee, Selection: 0xd7d7ff,
	Text: 0x262626, Dim: 0x626262, Border: 0x8a8a8a,
	Red: 0xd70000, Orange: 0x875f00, Yellow: 0x5f5f00, Green: 0x005f00,
	Cyan: 0x005f87, Blue: 0x005fd7, Purple: 0x8700d7,
}

// Contrast is for a projector, which washes out whatever is subtle.
var Contrast = Palette{
	Background: 0x000000, CurrentLine: 0x00005f, Selection: 0x0000af,
	Text: 0xffffff, Dim: 0xd0d0d0, Border: 0xb2b2b2,
	Red: 0xff8787, Orange: 0xffaf5f, Yellow: 0xffff00, Green: 0x5fff87,
	Cyan: 0x5fffff, Blue: 0x87d7ff, Purple: 0xffafff,
}

// Named returns the colors by the names that a page's style has for them.
func (p Palette) Named() map[string]Color {
	return map[string]Color{
		"paper": p.Background, "line": p.CurrentLine, "chosen": p.Selection, "ink": p.Text, "dim": p.Dim, "edge": p.Border,
		"red": p.Red, "orange": p.Orange, "yellow": p.Yellow, "green": p.Green, "cyan": p.Cyan, "blue": p.Blue, "purple": p.Purple,
	}
}
