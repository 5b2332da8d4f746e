package lessons

import "testing"

func TestAPortableExerciseJudgesInTheSameWay(t *testing.T) {
	c, err := Load("", "")
	if err != nil {
		t.Fatal(err)
	}
	for _, listed := range c.Exercises() {
		for _, e := range listed.Versions() {
			again, err := e.Portable().Exercise()
			if err != nil {
				t.Errorf("%s: %v", e.Starter.InCourse, err)
				continue
			}
			if len(again.cases) != len(e.cases) || len(again.keep) != len(e.keep) || len(again.earlier) != len(e.earlier) || again.verified != e.verified {
				t.Fatalf("%s has lost some of its checks", e.Starter.InCourse)
			}
			cases := append([]testCase{again.first}, again.cases...)
			for i, own := range append([]testCase{e.first}, e.cases...) {
				if again.scenario(cases[i], e.Starter).Key() != e.scenario(own, e.Starter).Key() || len(cases[i].goals) != len(own.goals) {
					t.Errorf("%s: case %d has changed", e.Starter.InCourse, i)
				}
			}
		}
	}
}
