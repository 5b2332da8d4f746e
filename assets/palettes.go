// Package assets holds the colours of the themes.
package assets

// A Color is 0xRRGGBB.
type Color uint32

// RGB returns the three channels.
func (c Color) RGB() (r, g, b uint8) { return uint8(c >> 16), uint8(c >> 8), uint8(c) }

// A Palette is a handful of colours that go together. Which meaning takes
// which hue is decided once, for all palettes, by the theme that uses them.
type Palette struct {
	Background, CurrentLine, Selection Color
	Text, Dim, Border                  Color

	Red, Orange, Yellow, Green, Cyan, Blue, Purple Color
}

// Dark is for terminals with a dark background.
var Dark = Palette{
	Background: 0x16181f, CurrentLine: 0x282d3d, Selection: 0x2b3a5e,
	Text: 0xdfe3ee, Dim: 0x939bb2, Border: 0x606882,
	Red: 0xff8089, Orange: 0xffab70, Yellow: 0xf0d078, Green: 0x8fdb96,
	Cyan: 0x6fd6dd, Blue: 0x82b1ff, Purple: 0xcba2fa,
}

// Light is for terminals with a light background.
var Light = Palette{
	Background: 0xffffff, CurrentLine: 0xecf0f8, Selection: 0xd5e3fb,
	Text: 0x1f2430, Dim: 0x5d6577, Border: 0x8a92a5,
	Red: 0xbd1f33, Orange: 0xa84800, Yellow: 0x7f6000, Green: 0x17722f,
	Cyan: 0x006e7a, Blue: 0x1558c9, Purple: 0x7a3cc4,
}

// Contrast is for a projector, which washes out whatever is subtle.
var Contrast = Palette{
	Background: 0x000000, CurrentLine: 0x1c2547, Selection: 0x00308f,
	Text: 0xffffff, Dim: 0xcfcfcf, Border: 0xb4b4b4,
	Red: 0xff9c9c, Orange: 0xffb85c, Yellow: 0xffee33, Green: 0x5cff85,
	Cyan: 0x4df3ff, Blue: 0x9cc8ff, Purple: 0xefaaff,
}
