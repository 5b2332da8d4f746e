package export_test

import (
	"context"
	"encoding/json"
	"html"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"reentry/tui/internal/export"
	"reentry/tui/internal/tracetest"
)

func checkPage(t failer, page string) {
	t.Helper()
	if strings.Count(page, "</script>") != 2 || strings.Contains(page, "<b id") || hasControl(page) {
		t.Fatalf("markup or a control character got into the page:\n%.3000s", page)
	}
	if !strings.Contains(page, "default-src 'none'") {
		t.Fatalf("the page may use the network")
	}
}

// A sight is what the browser showed after a key.
type sight struct {
	Title, Prose, Screen, Sentence, Position string
	Ragged                                   float64 // how far the ends of the screen's lines differ, in pixels
	Overflows, Injected                      bool
}

// probe presses KEYS, and writes down a sight before the first and after each.
const probe = `<script>
const sights = [null, ...KEYS].map((key) => {
  if (key) document.body.dispatchEvent(new KeyboardEvent("keydown", {key, bubbles: true}));
  const lines = [...byID("screen").children];
  const ends = lines.map((line) => line.lastChild.getBoundingClientRect().right);
  return {
    title: document.title, prose: document.querySelector("section:not([hidden])").innerText,
    screen: lines.map((line) => line.textContent).join("\n"),
    sentence: byID("sentence").textContent, position: byID("position").textContent,
    ragged: Math.max(...ends) - Math.min(...ends), overflows: Math.max(...ends) > innerWidth, injected: byID("x") !== null,
  };
});
document.body.appendChild(document.createElement("output")).textContent = JSON.stringify(sights);
</script>`

func browse(t *testing.T, page, size string, keys ...string) []sight {
	t.Helper()
	browsers := []string{"chromium", "chromium-browser", "google-chrome"}
	i := slices.IndexFunc(browsers, func(name string) bool { _, err := exec.LookPath(name); return err == nil })
	if i < 0 {
		t.Skip("Chromium is not installed, so the page cannot be tried in a browser")
	}
	pressed, _ := json.Marshal(keys)
	path := filepath.Join(t.TempDir(), "page.html")
	page = strings.Replace(page, "</body>", strings.Replace(probe, "KEYS", string(pressed), 1)+"</body>", 1)
	if err := os.WriteFile(path, []byte(page), 0o644); err != nil {
		t.Fatal(err)
	}
	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--user-data-dir=" + t.TempDir(), "--window-size=" + size, "--dump-dom",
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox") // Chromium does not start as root without it
	}
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	var complaints strings.Builder
	browser := exec.CommandContext(ctx, browsers[i], append(args, (&url.URL{Scheme: "file", Path: filepath.ToSlash(path)}).String())...)
	browser.Stderr = &complaints
	dom, err := browser.Output()
	output := regexp.MustCompile(`<output>(.*)</output>`).FindSubmatch(dom)
	if err != nil || output == nil {
		t.Fatalf("the page's script did not finish: %v\n%s", err, &complaints)
	}
	var sights []sight
	if err := json.Unmarshal([]byte(html.UnescapeString(string(output[1]))), &sights); err != nil {
		t.Fatal(err)
	}
	for _, s := range sights {
		if s.Injected || s.Overflows || s.Ragged > 3 || s.Title == "owned" {
			t.Errorf("at %s: %+v", size, s)
		}
	}
	return sights
}

func TestALessonStepsInABrowser(t *testing.T) {
	sights := browse(t, render(t, hostileMaterial(t), "html"), "1200,900", " ", "ArrowLeft", "ArrowRight", "PageDown", "PageDown", "PageUp")
	if first := sights[0]; first.Title != "A <b id=x>title</b>" || !strings.Contains(first.Prose, "How often") || !strings.Contains(first.Screen, "function workflow") {
		t.Errorf("it opens with %+v", first)
	}
	if reveal := sights[1]; !strings.Contains(reveal.Prose, markup) || !strings.Contains(reveal.Screen, markup) {
		t.Errorf("the reveal does not show %q: %+v", markup, reveal)
	}
	if sights[2].Position == sights[1].Position || sights[3] != sights[1] || sights[6] != sights[1] {
		t.Errorf("going back and on does not lead to the same frame: %+v", sights)
	}
	if !strings.HasPrefix(sights[4].Position, "beat 3/3") || sights[5] != sights[4] {
		t.Errorf("it does not stop at the last beat: %+v", sights[4:6])
	}
}

func TestATraceReadsOnAPhone(t *testing.T) {
	sights := browse(t, render(t, export.OfTrace(tracetest.Recorded(t, "park")), "html"), "390,800", " ", "End", "Home")
	top, _, _ := strings.Cut(sights[2].Screen, "\n")
	if columns := len([]rune(top)); columns > 50 || !strings.Contains(sights[2].Screen, "returned") {
		t.Errorf("%d columns:\n%s", columns, sights[2].Screen)
	}
	if !strings.Contains(sights[1].Sentence, "Run 0 enters") || sights[3] != sights[0] {
		t.Errorf("the keys led to %+v", sights)
	}
}
