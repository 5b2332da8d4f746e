package lessons

import "testing"

func TestCorePathTakesAtMost45Minutes(t *testing.T) {
	c, err := Load("", "")
	if err != nil {
		t.Fatal(err)
	}
	if core := c.Parts[0]; !core.Core || core.Minutes() > 45 || core.Lessons[0].ID != "order" {
		t.Errorf("the course opens with %q and the lesson %s", core.Heading(), core.Lessons[0].ID)
	}
	for _, l := range c.Lessons {
		if l.Minutes == 0 {
			t.Errorf("%s does not say how long it takes", l.ID)
		}
	}
}
