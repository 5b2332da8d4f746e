package room

import (
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"time"

	"reentry/tui/internal/output/browser"
)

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

func (r *Room) offerEngine(engine download, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.unready, r.files[browser.EngineFile] = err, func() (download, error) { return engine, err }
	r.moved.send()
	r.counted.send()
}

// Unready returns why browsers can't run exercises, which may be [ErrBuilding], or nil if they can.
func (r *Room) Unready() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.unready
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
	if header.Set("Content-Type", "text/html; charset=utf-8"); name == browser.EngineFile {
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
