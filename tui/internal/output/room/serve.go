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
	"encoding/json"
	"errors"
	"fmt"
	"html/template"
	"io"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"reentry/tui/internal/output/export"
	"reentry/tui/internal/view/markdown"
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

const (
	// debounce lets the speaker's frame be drawn first, and makes one broadcast for several quick keys.
	debounce = 40 * time.Millisecond
	// heartbeat is how often a phone is told that its stream is alive. phone.js allows for it.
	heartbeat = 10 * time.Second
	// batch is how many followers are woken in a millisecond, so that a key never queues behind them all.
	batch = 4
)

// A view is a slide as it is sent, without what differs between phones.
type view struct {
	slide []byte    // JSON; nil before the first
	poll  pollState // zero without a question
}

func (s Slide) encode(unready error) []byte {
	sent := struct {
		Title    string        `json:"title"`
		Lang     string        `json:"lang"`
		HTML     template.HTML `json:"html"`
		Options  []string      `json:"options,omitzero"`
		Practice Practice      `json:"practice,omitzero"`
		Unready  string        `json:"unready,omitzero"`
	}{Title: s.Title, Lang: s.Lang, HTML: s.HTML(), Practice: s.Practice}
	switch { // the cause of a failure is for the speaker, and may name their files
	case s.Practice.ID == "" || unready == nil:
	case errors.Is(unready, ErrBuilding):
		sent.Unready = "The editor is being prepared, and will open here by itself."
	default:
		sent.Unready = "This room can't run exercises in a browser. Use reentry in a terminal instead."
	}
	for _, option := range s.Poll.Options {
		sent.Options = append(sent.Options, markdown.InlineHTML(option))
	}
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false) // which would double its size
	_ = encoder.Encode(sent)     // strings always encode
	return bytes.TrimSpace(encoded.Bytes())
}

// A pollState is the state of a question for one phone.
type pollState struct {
	ID     string `json:"id"`
	Open   bool   `json:"open"`
	Mine   *int   `json:"mine,omitzero"`
	Answer *int   `json:"answer,omitzero"`
	Tally  Tally  `json:"tally,omitzero"`
}

// broadcast renders the newest slide, once for everyone, and wakes the followers.
func (r *Room) broadcast(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-r.moved:
		}
		pause(ctx, debounce)
		r.changed.send()
		for i, follower := range r.render() {
			follower.send()
			if (i+1)%batch == 0 && !pause(ctx, time.Millisecond) {
				return
			}
		}
	}
}

// render returns the followers that have yet to see the slide.
func (r *Room) render() []signal {
	r.mu.Lock()
	select {
	case <-r.moved: // during the pause
	default:
	}
	s, unready := r.slide, r.unready
	r.mu.Unlock()
	if s.HTML == nil { // the engine was ready before the first slide
		return nil
	}
	encoded := s.encode(unready)

	r.mu.Lock()
	defer r.mu.Unlock()
	r.view = view{slide: encoded}
	if poll := s.Poll; poll.ID != "" {
		r.view.poll = pollState{ID: poll.ID, Open: !r.votes(poll).Closed && !poll.Revealed}
		if poll.Revealed {
			r.view.poll.Tally = count(r.votes(poll))
		}
		if poll.Revealed && poll.Answer >= 0 {
			r.view.poll.Answer = &poll.Answer
		}
	}
	return slices.Collect(maps.Keys(r.followers))
}

// viewFor returns all that a phone needs, so that it never matters what it missed.
func (r *Room) viewFor(voter string) ([]byte, *pollState) {
	r.mu.Lock()
	defer r.mu.Unlock()
	poll := r.view.poll
	if poll.ID == "" {
		return r.view.slide, nil
	}
	if mine, voted := r.polls[poll.ID].ByVoter[voter]; voted {
		poll.Mine = &mine
	}
	return r.view.slide, &poll
}

func (r *Room) follow(voter string) (woken signal, leave func()) {
	woken = make(signal, 1)
	woken.send()
	r.mu.Lock()
	defer r.mu.Unlock()
	r.followers[woken] = voter
	r.changed.send()
	return woken, func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		delete(r.followers, woken)
		r.changed.send()
	}
}

// serveStream sends server-sent events. A slow phone holds up only its own
// goroutine, and skips to the newest slide.
func (r *Room) serveStream(w http.ResponseWriter, request *http.Request) {
	control, voter := http.NewResponseController(w), voterOf(request)
	woken, leave := r.follow(voter)
	defer leave()
	w.Header().Set("Content-Type", "text/event-stream")
	var sent []byte
	for {
		var slide []byte
		var poll *pollState
		select {
		case <-request.Context().Done():
			return
		case <-time.After(heartbeat):
		case <-woken:
			slide, poll = r.viewFor(voter)
		}
		// The flush reports any failure before it.
		_ = control.SetWriteDeadline(time.Now().Add(timeout))
		encoded, _ := json.Marshal(poll) // numbers and strings always encode
		switch {
		case slide == nil:
			_, _ = fmt.Fprint(w, "data: {}\n\n")
		case bytes.Equal(slide, sent):
			_, _ = fmt.Fprintf(w, "data: {\"poll\":%s}\n\n", encoded)
		default:
			sent = slide
			_, _ = fmt.Fprintf(w, "data: {\"slide\":%s,\"poll\":%s}\n\n", slide, encoded)
		}
		if control.Flush() != nil {
			return
		}
	}
}

// pause waits, and reports whether ctx is still live.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}
