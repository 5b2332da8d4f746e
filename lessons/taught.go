package lessons

import "slices"

// noteUntaught fills in each lesson's Untaught. A learner takes the core lessons
// first, and then the others in order.
func (c *Course) noteUntaught() {
	var core, optional []*Lesson
	var untaught []string
	for _, l := range c.Lessons {
		if untaught = append(untaught, l.Teaches...); l.Core {
			core = append(core, l)
		} else {
			optional = append(optional, l)
		}
	}
	for _, l := range append(core, optional...) {
		untaught = slices.DeleteFunc(slices.Clone(untaught), func(term string) bool { return slices.Contains(l.Teaches, term) })
		l.Untaught = untaught
	}
}
