package lessons

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"
)

// outline is all that a course says, less the positions of its lines.
func outline(c *Course) string {
	var b strings.Builder
	line := func(fields ...any) { _, _ = fmt.Fprintln(&b, fields...) }
	actions := func(s Scenario) (texts []string) {
		for _, a := range s.Actions {
			texts = append(texts, a.Text)
		}
		return texts
	}
	line("pack", c.Pack, "|", c.Title, "|", c.About)
	for _, p := range c.Parts {
		line("part", p.Title, "|", p.About, len(p.Lessons))
	}
	for _, l := range c.Lessons {
		line("lesson", l.ID, "|", l.Title, "|", l.Summary)
		for _, s := range l.Scenarios {
			line("scenario", s.Name, s.Program.InCourse, len(s.Program.Source), s.Interrupt+"|"+s.Title, s.Durable, actions(s), s.Twin)
		}
		for _, beat := range l.Beats {
			line(beat.ID, beat.Labels, beat.Panes, actions(beat.Scenario), beat.Title+"|"+beat.Prose.Fill(nil)+"|"+beat.Notes.Fill(nil))
		}
		for _, e := range l.Exercises {
			line("exercise", e.ID, e.Title, "|", e.Task, e.Hints, e.Explanation, len(e.Starter.Source), len(e.Wrong))
		}
	}
	for _, a := range c.Agendas {
		line("agenda", a.Name, a.Title, a.Minutes, a.About)
		for _, item := range a.Items {
			line("show", item.Lesson.ID, item.Beats, item.Minutes)
		}
	}
	return b.String()
}

const sampleOutline = `pack sample | A sample | About the pack.
part The only part | About the part. 1
lesson order | An order | Two steps.
scenario order order/workflow.js 178 park| false [run] order/kept
scenario order/kept order/workflow.js 178 |On disk true [crash after fetch] order
predict order start #1 [short] [code] [run] |How often is it entered?|
reveal order end #1 [] [code runs] [run] |It was entered … times.|Ask for hands.
beat order first memo_hit step=fetch #1 [] [memo] [run] The memo|The memo answers ` + "`…`" + `.|
beat order/kept end #1 [] [memo] [crash after fetch deploy v2/workflow.js] |New code, old memo.|
exercise order/mend Double it | Make process double the data. [Look at the factor.] Twice is times two. 178 1
agenda short A short talk 10 About the agenda.
show order [0 1] 5
show order [2 3] 0
`

func TestVersion1PackOpens(t *testing.T) {
	c, err := Load("testdata/v1", "")
	if err != nil {
		t.Fatal(err)
	}
	if got := outline(c); got != sampleOutline {
		t.Errorf("got\n%s\nwant\n%s", got, sampleOutline)
	}
	if !filepath.IsAbs(c.Dir) {
		t.Errorf("Dir is %q, which is not absolute", c.Dir)
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	replace := func(pattern, with string) func([]byte) []byte {
		return func(b []byte) []byte { return regexp.MustCompile(pattern).ReplaceAll(b, []byte(with)) }
	}
	upper := func(pattern string) func([]byte) []byte {
		return func(b []byte) []byte { return regexp.MustCompile(pattern).ReplaceAllFunc(b, bytes.ToUpper) }
	}
	for name, save := range map[string]func([]byte) []byte{
		"CRLF":                    replace("\n", "\r\n"),
		"CR":                      replace("\n", "\r"),
		"byte-order mark":         replace(`^`, "\uFEFF"),
		"upper-case keys":         upper(`(?m)^[a-z]+:`),
		"upper-case blocks":       upper("(?m)^```[a-z]+"),
		"upper-case names":        upper(`(?m)^(name|panes|lessons|interrupt|durable|show|twin|scenario|label|outcome):.*`),
		"blank lines in a block":  replace(`(?m)^(title:.*)`, "\n$1\n\n# a comment\n"),
		"spaces around a value":   replace(`(?m)^([a-z]+): (.*)`, " $1 :\t$2  "),
		"tildes for fences":       replace("```", "~~~"),
		"no newline at the close": replace("(```|\\.)\n$", "$1"),
	} {
		t.Run(name, func(t *testing.T) {
			files := sample(t)
			for _, file := range files {
				file.Data = save(file.Data)
			}
			if got := outline(mustLoad(t, files)); got != sampleOutline {
				t.Errorf("got\n%s\nwant\n%s", got, sampleOutline)
			}
		})
	}
}

func TestWhatEditorsLeaveIsPassedOver(t *testing.T) {
	files := sample(t)
	for _, name := range []string{"parts/.1-only.md.swp", "parts/._1-only.md", "order/exercises/.DS_Store", "order/exercises/mend/starter/.#workflow.js", "order/exercises/mend/starter/workflow.js~"} {
		files[name] = &fstest.MapFile{Data: []byte("\xff")}
	}
	if got := outline(mustLoad(t, files)); got != sampleOutline {
		t.Errorf("got\n%s", got)
	}
}

func TestLinksCannotLeadOutside(t *testing.T) {
	for _, name := range []string{"order/workflow.js", lessonFile, "order/v2", "order/exercises/mend/starter", "parts", manifestFile} {
		t.Run(name, func(t *testing.T) {
			dir := onDisk(t, sample(t))
			inside, outside := filepath.Join(dir, name), filepath.Join(dir, "..", "outside")
			if err := os.Rename(inside, outside); err != nil {
				t.Fatal(err)
			}
			if err := os.Symlink(outside, inside); err != nil {
				t.Skip("no symbolic links here:", err)
			}
			_, err := Load(dir, "")
			wantProblem(t, err, "escapes")
		})
	}
}

func TestALinkToThePackItselfIsFollowed(t *testing.T) {
	dir, link := onDisk(t, sample(t)), filepath.Join(t.TempDir(), "link")
	if err := os.Symlink(dir, link); err != nil {
		t.Skip("no symbolic links here:", err)
	}
	direct, _ := Load(dir, "")
	linked, err := Load(link, "")
	if err != nil || linked.Dir != direct.Dir {
		t.Errorf("got %q, %v; want %q", linked.Dir, err, direct.Dir)
	}
}

func TestWhatIsNoPack(t *testing.T) {
	_, err := Load(t.TempDir(), "")
	wantProblem(t, err, "is not a lesson pack: it has no pack.md")
	_, err = Load(filepath.Join(t.TempDir(), "missing"), "")
	wantProblem(t, err, "cannot open the pack")
	_, err = Load(onDisk(t, fault{partFile, "lessons: order", "", ""}.apply(t)), "")
	wantProblem(t, err, `unknown lesson "order"`)
	_, err = Load(onDisk(t, fstest.MapFS{manifestFile: sample(t)[manifestFile]}), "")
	wantProblem(t, err, "the pack has no lessons")
}

func TestAPackPastTheLimitIsRefused(t *testing.T) {
	files, large := sample(t), &fstest.MapFile{Data: bytes.Repeat([]byte("a"), maxFileBytes)}
	for i := range maxCourseBytes / maxFileBytes {
		files[fmt.Sprintf("order/%d.js", i)] = large
		files[lessonFile].Data = fmt.Appendf(files[lessonFile].Data, "```scenario\nname: s%d\nfile: %[1]d.js\n```\n", i)
	}
	_, err := load(files, "", false)
	wantProblem(t, err, "the pack is too large: the limit is 16 MB")
}

func TestLookUps(t *testing.T) {
	c := mustLoad(t, sample(t))
	if s, err := c.Scenario("ORDER/Kept"); err != nil || !s.Durable {
		t.Errorf("scenario in other letter case: %v, %v", s.Name, err)
	}
	if e, err := c.Exercise("mend"); err != nil || e.ID != "order/mend" {
		t.Errorf("exercise by its name alone: %v", err)
	}
	_, err := c.Lesson("odrer")
	wantProblem(t, err, `unknown lesson "odrer": did you mean order?`)
	_, err = c.Agenda("workshop")
	wantProblem(t, err, `unknown agenda "workshop": expected short`)
}

func TestABeatIsFoundAgainAfterAnEdit(t *testing.T) {
	before := mustLoad(t, sample(t)).Lessons[0]
	after := mustLoad(t, fault{lessonFile, "```predict", "```beat\n```\nNew.\n```predict", ""}.apply(t)).Lessons[0]
	if got := after.Locate(before.Beats[2].ID, 2); got != 3 {
		t.Errorf("the third beat is now at %d, want 3", got)
	}
	if got := after.Locate("gone", 99); got != 4 {
		t.Errorf("a beat that is gone is at %d, want the last", got)
	}
}

func TestCreate(t *testing.T) {
	for folder, name := range map[string]string{"My Talk (2)": "my-talk-2", "课程": "课程", "+++": "pack", strings.Repeat("é", 70): strings.Repeat("é", 64)} {
		dir := filepath.Join(t.TempDir(), "new", folder)
		if err := Create(dir); err != nil {
			t.Fatal(err)
		}
		if c, err := Load(dir, ""); err != nil || c.Pack != name || len(c.Exercises()) != 1 {
			t.Errorf("in %s: %v; want a pack named %s, with an exercise", folder, err, name)
		}
	}
}

func TestCreateOverwritesNothing(t *testing.T) {
	dir := onDisk(t, sample(t))
	wantProblem(t, Create(dir), "it already has pack.md")
	if _, err := os.Stat(filepath.Join(dir, "hello")); err == nil {
		t.Error("it made a lesson all the same")
	}
}

func TestTheCoursePassesTheChecksThatAStartLeavesOut(t *testing.T) {
	if _, err := load(os.DirFS("course"), "course", true); err != nil {
		t.Error(err)
	}
}
