package cue

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
	"time"

	"reentry/tui/internal/flow/watch"
)

// News is a presenter's latest cue. It is zero if no presenter is running.
type News struct {
	From string // identifies the presenter
	Cue  Cue
}

// A Follower is the notes' end.
type Follower struct {
	news      chan News // holds only the newest
	failed    chan error
	stop      context.CancelFunc
	following sync.WaitGroup
	conns     sync.Map // by News.From
}

// Follow follows the newest presenter that has a socket in dir, now or later. The path must be absolute.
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
	f := &Follower{news: make(chan News, 1), failed: make(chan error, 1), stop: stop}
	f.following.Go(func() {
		defer watcher.Close() //nolint:errcheck // nothing was written
		var err error
		for err == nil {
			untilChange, changed := context.WithCancel(ctx)
			var listening sync.WaitGroup
			listening.Go(func() { f.listen(untilChange, dir) })
			err = watcher.Wait(ctx)
			changed()
			listening.Wait()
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
	if conn, connected := f.conns.Load(from); connected {
		_ = conn.(net.Conn).SetWriteDeadline(time.Now().Add(100 * time.Millisecond))
		_ = json.NewEncoder(conn.(net.Conn)).Encode(r)
	}
}

// Close disconnects.
func (f *Follower) Close() {
	f.stop()
	f.following.Wait()
}

// listen follows the newest presenter, and the one before when that ends. It removes the sockets of those that were killed.
func (f *Follower) listen(ctx context.Context, dir string) {
	sockets, _ := fs.Glob(os.DirFS(dir), "*"+suffix) // the pattern is valid
	for _, name := range slices.Backward(sockets) {
		conn, err := reach(filepath.Join(dir, name), net.Dial)
		if errors.Is(err, syscall.ECONNREFUSED) {
			_ = os.Remove(filepath.Join(dir, name)) // if it stays, it is only tried again
		} else if err == nil {
			f.conns.Store(name, conn)
			receive(ctx, conn, func(c Cue) { f.report(News{name, c}) })
		}
		if ctx.Err() != nil {
			return
		}
	}
	f.report(News{})
}

func (f *Follower) report(news News) {
	select {
	case <-f.news:
	default:
	}
	f.news <- news
}
