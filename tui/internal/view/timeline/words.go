package timeline

import (
	"strconv"
	"strings"
	"time"
)

// Number formats a count with commas between the thousands.
func Number(n int) string {
	digits := strconv.Itoa(n)
	for i := len(digits) - 3; i > 0 && digits[i-1] != '-'; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

// Plural writes a count of a noun whose plural takes an s.
func Plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return Number(n) + " " + noun + "s"
}

// Capital capitalizes text that begins with an ASCII letter.
func Capital(ascii string) string { return strings.ToUpper(ascii[:1]) + ascii[1:] }

// Duration shortens a duration as Go writes it, such as 72h0m0s to 3 days. Any
// other text is only made safe.
func Duration(written string) string {
	const day = 24 * time.Hour
	d, err := time.ParseDuration(written)
	if d >= time.Minute {
		d = d.Round(time.Second)
	}
	switch {
	case err != nil:
		return Excerpt(written, valueWidth)
	case d >= 2*day && d%day == 0:
		return Plural(int(d/day), "day")
	}
	short := d.String()
	if strings.HasSuffix(short, "m0s") {
		short = strings.TrimSuffix(short, "0s")
	}
	if strings.HasSuffix(short, "h0m") {
		short = strings.TrimSuffix(short, "0m")
	}
	return short
}
