package lessons

import "testing"

func TestPublicProseLeavesOutTheTerminalsKeys(t *testing.T) {
	for written, want := range map[string][2]string{
		"**Try it** {{terminal: (`p`)}}: add one.":      {"**Try it** (`p`): add one.", "**Try it**: add one."},
		"Fix it{{Terminal: , then\npress `V`}}.":        {"Fix it, then\npress `V`.", "Fix it."},
		"One.\n\n{{terminal: {{go: Press `E`.}}}} Two.": {"One.\n\nPress `E`. Two.", "One.\n\n Two."},
	} {
		l := &loader{language: Go}
		prose := l.prose(passage{text: written})
		if got := [2]string{prose.Fill(nil), prose.Public().Fill(nil)}; got != want {
			t.Errorf("%q gives %q, want %q", written, got, want)
		}
	}
}
