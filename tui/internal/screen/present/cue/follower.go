package cue

import (
	"context"
	"encoding/json"
	"errors"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"

	"reentry/tui/internal/flow/watch"
)

// News is what a [Follower] knows.
type News struct {
	Presenters int    // how many are running
	From       string // identifies the one that moved last; empty if there is none
	Cue        Cue    // that one's
}

// A Follower is the notes' end.
type Follower struct {
	dir       string
	news      chan News // holds only the newest
	failed    chan error
	stop      context.CancelFunc
	following sync.WaitGroup

	mu         sync.Mutex
	presenters map[string]*presenter // by the socket's name
}

type presenter struct {
	conn net.Conn
	cue  *Cue // nil until it has sent one
}

// Follow follows the presenters that have a socket in dir, now or later. The
// path must be absolute.
func Follow(dir string) (*Follower, error) {
	if err := private(dir); err != nil {
		return nil, err
	}
	dir, err := filepath.EvalSymlinks(dir) // a watch does not go through a link
	if err != nil {
		return nil, err
	}
	watcher, err := watch.Tree(dir)
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(context.Background())
	f := &Follower{dir: dir, news: make(chan News, 1), failed: make(chan error, 1), stop: stop, presenters: map[string]*presenter{}}
	f.following.Go(func() {
		defer watcher.Close() //nolint:errcheck // nothing was written
		var err error
		for err == nil {
			if err = f.scan(ctx); err == nil {
				err = watcher.Wait(ctx)
			}
		}
		f.failed <- err
	})
	return f, nil
}

// Next waits for news. After an error, no new presenter will be found.
func (f *Follower) Next(ctx context.Context) (News, error) {
	select {
	case news := <-f.news:
		return news, nil
	case err := <-f.failed:
		return News{}, err
	case <-ctx.Done():
		return News{}, ctx.Err()
	}
}

// Ask sends a request to the presenter that some news was from. It is dropped if
// that one has gone, or is suspended and has a backlog.
func (f *Follower) Ask(from string, r Request) {
	const timeout = 100 * time.Millisecond
	f.mu.Lock()
	defer f.mu.Unlock()
	if p := f.presenters[from]; p != nil {
		_ = p.conn.SetWriteDeadline(time.Now().Add(timeout))
		_ = json.NewEncoder(p.conn).Encode(r)
	}
}

// Close disconnects.
func (f *Follower) Close() {
	f.stop()
	f.following.Wait()
}

// scan connects to the sockets that are new, and removes those of presenters that were killed.
func (f *Follower) scan(ctx context.Context) error {
	entries, err := os.ReadDir(f.dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		name := entry.Name()
		if !strings.HasSuffix(name, suffix) || f.knows(name) {
			continue
		}
		path := filepath.Join(f.dir, name)
		conn, err := reach(path, net.Dial)
		_, dialed := errors.AsType[*net.OpError](err)
		switch {
		case err == nil:
			f.add(ctx, name, conn)
		case errors.Is(err, syscall.ECONNREFUSED):
			_ = os.Remove(path) // if it stays, it is only tried again
		case !dialed:
			return err
		}
	}
	return nil
}

func (f *Follower) knows(name string) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.presenters[name] != nil
}

func (f *Follower) add(ctx context.Context, name string, conn net.Conn) {
	p := &presenter{conn: conn}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.presenters[name] = p
	f.following.Go(func() {
		ctx, hangUp := context.WithCancel(ctx)
		defer hangUp()
		context.AfterFunc(ctx, func() { _ = conn.Close() })
		for in := json.NewDecoder(conn); ; {
			var c Cue
			if in.Decode(&c) != nil {
				f.change(func() { delete(f.presenters, name) })
				return
			}
			f.change(func() { p.cue = &c })
		}
	})
}

func (f *Follower) change(edit func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	edit()
	var news News
	for name, p := range f.presenters {
		if p.cue == nil {
			continue
		}
		if news.Presenters++; news.From == "" || p.cue.Moved.After(news.Cue.Moved) {
			news.From, news.Cue = name, *p.cue
		}
	}
	select {
	case <-f.news:
	default:
	}
	f.news <- news
}
