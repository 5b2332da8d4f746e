package room

import (
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	_ "embed"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"strings"

	"reentry/tui/internal/output/export"
)

var (
	//go:embed phone.html
	phoneHTML string
	//go:embed phone.css
	phoneStyle string
	//go:embed phone.js
	phoneScript string
	//go:embed desk.js
	deskScript string
)

// A page is the document that follows the talk. Its style and script are inline, so
// that a phone joins with one request.
type page struct{ html, policy string }

func newPage() page {
	var scripts, hashes string
	for _, script := range []string{deskScript, phoneScript} {
		script = strings.ReplaceAll(script, "\r", "") // as a browser reads it, whatever a checkout did
		sum := sha256.Sum256([]byte(script))
		scripts += `<script type="module">` + script + "</script>"
		hashes += fmt.Sprintf(" 'sha256-%s'", base64.StdEncoding.EncodeToString(sum[:]))
	}
	return page{
		html:   strings.NewReplacer("{{style}}", export.Style()+phoneStyle, "{{scripts}}", scripts).Replace(phoneHTML),
		policy: "default-src 'none'; connect-src 'self'; frame-src 'self'; img-src data:; style-src 'unsafe-inline'; frame-ancestors 'none'; script-src" + hashes,
	}
}

func (r *Room) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET "+r.path()+"{$}", r.servePage)
	mux.HandleFunc("GET "+r.path()+"events", r.serveStream)
	mux.HandleFunc("POST "+r.path()+"vote", r.serveVote)
	mux.HandleFunc("POST "+r.path()+"status", r.serveStatus)
	mux.HandleFunc("GET "+r.path()+"files/{name}", r.serveFile)
	return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		w.Header().Set("Referrer-Policy", "no-referrer") // a link in a lesson must not carry the secret away
		w.Header().Set("X-Content-Type-Options", "nosniff")
		secret, _, _ := strings.Cut(strings.TrimPrefix(request.URL.Path, "/"), "/")
		if subtle.ConstantTimeCompare([]byte(secret), []byte(r.secret)) != 1 {
			http.Error(w, "There is no talk at this address. Check that you have the whole address from the slide.", http.StatusNotFound)
			return
		}
		mux.ServeHTTP(w, request)
	})
}

const voterCookie = "voter"

func (r *Room) servePage(w http.ResponseWriter, request *http.Request) {
	if voterOf(request) == "" {
		const day = 24 * 60 * 60
		http.SetCookie(w, &http.Cookie{Name: voterCookie, Value: rand.Text(), Path: r.path(), MaxAge: day, HttpOnly: true, SameSite: http.SameSiteLaxMode})
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Security-Policy", r.page.policy)
	_, _ = io.WriteString(w, r.page.html) // it fails only if the phone has disconnected
}

// voterOf returns the ID of a browser, or "".
func voterOf(request *http.Request) string {
	const longest = 64
	if cookie, err := request.Cookie(voterCookie); err == nil && len(cookie.Value) <= longest {
		return strings.Clone(cookie.Value) // or a vote would keep the whole header alive
	}
	return ""
}
