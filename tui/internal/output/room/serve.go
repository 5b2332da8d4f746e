package room

import (
	"bytes"
	"compress/gzip"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	_ "embed"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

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

// page returns the document that follows the talk, and its content security policy. Its
// style and script are inline, so that a phone joins with one request.
var page = sync.OnceValues(func() (html, policy string) {
	var scripts, hashes string
	for _, script := range []string{deskScript, phoneScript} {
		script = strings.ReplaceAll(script, "\r", "") // as a browser reads it, whatever a checkout did
		sum := sha256.Sum256([]byte(script))
		scripts += `<script type="module">` + script + "</script>"
		hashes += fmt.Sprintf(" 'sha256-%s'", base64.StdEncoding.EncodeToString(sum[:]))
	}
	html = strings.NewReplacer("{{style}}", export.Style()+phoneStyle, "{{scripts}}", scripts).Replace(phoneHTML)
	return html, "default-src 'none'; connect-src 'self'; frame-src 'self'; img-src data:; style-src 'unsafe-inline'; frame-ancestors 'none'; script-src" + hashes
})

func (r *Room) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET "+r.path()+"{$}", r.servePage)
	mux.HandleFunc("GET "+r.path()+"events", r.serveStream)
	mux.HandleFunc("POST "+r.path()+"vote", form(r.takeVote, "Voting needs a cookie. Allow cookies, and reload the page."))
	mux.HandleFunc("POST "+r.path()+"status", form(r.takeStatus, "The speaker can't see your status without a cookie. Allow cookies, and reload the page."))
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

// form returns the handler for a form from a known browser. Each of its fields is made one line.
func form(take func(voter string, field func(name string) string) (status int, message string), noCookie string) http.HandlerFunc {
	return func(w http.ResponseWriter, request *http.Request) {
		status, message := http.StatusForbidden, noCookie
		if voter := voterOf(request); voter != "" {
			status, message = take(voter, func(name string) string { return strings.Join(strings.Fields(request.PostFormValue(name)), " ") })
		}
		http.Error(w, message, status)
	}
}

const voterCookie = "voter"

func (r *Room) servePage(w http.ResponseWriter, request *http.Request) {
	if voterOf(request) == "" {
		const day = 24 * 60 * 60
		http.SetCookie(w, &http.Cookie{Name: voterCookie, Value: rand.Text(), Path: r.path(), MaxAge: day, HttpOnly: true, SameSite: http.SameSiteLaxMode})
	}
	html, policy := page()
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Security-Policy", policy)
	_, _ = io.WriteString(w, html) // it fails only if the phone has disconnected
}

// voterOf returns the ID of a browser, or "".
func voterOf(request *http.Request) string {
	const longest = 64
	if cookie, err := request.Cookie(voterCookie); err == nil && len(cookie.Value) <= longest {
		return strings.Clone(cookie.Value) // or a vote would keep the whole header alive
	}
	return ""
}

const (
	chunkBytes = 64 << 10
	// chunkTimeout limits a chunk and not the file, because a room on one Wi-Fi takes minutes to load the engine.
	chunkTimeout = time.Minute
)

// ErrBuilding means that the engine is not ready yet.
var ErrBuilding = errors.New("the engine is being built")

// A download is a file that is compressed once for everyone.
type download struct {
	gzipped []byte
	tag     string
}

func compress(content []byte, err error) (download, error) {
	var gzipped bytes.Buffer
	w := gzip.NewWriter(&gzipped)
	_, _ = w.Write(content) // a buffer takes everything
	_ = w.Close()
	return download{gzipped.Bytes(), fmt.Sprintf(`"%.12x"`, sha256.Sum256(content))}, err
}

// A Builder returns the engine, which is the script that exercise pages load.
type Builder func(context.Context) ([]byte, error)

// BuildEngine starts that in the background, which otherwise waits for the first exercise slide.
func (r *Room) BuildEngine() { r.build() }

func (r *Room) buildEngine(ctx context.Context, build Builder) {
	engine, err := compress(build(ctx))
	r.mu.Lock()
	defer r.mu.Unlock()
	r.unready, r.files[export.EngineFile] = err, func() (download, error) { return engine, err }
	r.moved.send()
}

func (r *Room) serveFile(w http.ResponseWriter, request *http.Request) {
	name := request.PathValue("name")
	r.mu.Lock()
	open := r.files[name]
	r.mu.Unlock()
	if open == nil {
		http.Error(w, "That page is not part of this talk. Reload to return to the exercise.", http.StatusNotFound)
		return
	}
	file, err := open()
	if err != nil {
		http.Error(w, "This exercise can't be done in a browser. Use reentry in a terminal instead.", http.StatusServiceUnavailable)
		return
	}
	header := w.Header()
	header.Set("Cache-Control", "private, no-cache") // a browser keeps it, and asks whether it has changed
	header.Set("ETag", file.tag)
	if request.Header.Get("If-None-Match") == file.tag {
		w.WriteHeader(http.StatusNotModified)
		return
	}
	if header.Set("Content-Type", "text/html; charset=utf-8"); name == export.EngineFile {
		header.Set("Content-Type", "text/javascript; charset=utf-8")
	}
	header.Set("Content-Security-Policy", "frame-ancestors 'self'") // the page has the rest of its policy
	header.Set("Content-Encoding", "gzip")
	header.Set("Content-Length", strconv.Itoa(len(file.gzipped)))
	for chunk := range slices.Chunk(file.gzipped, chunkBytes) {
		if r.limiter.downloads.WaitN(request.Context(), len(chunk)) != nil {
			return
		}
		_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(chunkTimeout)) // the write reports a closed connection
		if _, err := w.Write(chunk); err != nil {
			return
		}
	}
}
