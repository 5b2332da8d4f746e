// Package cue carries a presenter's place to the notes in another terminal.
//
// Each presenter listens on a Unix socket of its own, in a folder that only this
// user can enter. A follower watches the folder and connects to every socket in
// it, so either side may start, stop or be killed at any time. Messages are JSON
// Lines: a [Cue] one way and a [Request] the other.
package cue

import (
	"errors"
	"os"
	"path/filepath"
	"time"
)

// A Cue is a talk's current position. Its text is not safe for a terminal.
type Cue struct {
	Talk  string    `json:"talk"`
	Moved time.Time `json:"moved"` // when the presenter came to this place

	Place  string `json:"place"`
	Prose  string `json:"prose"`  // Markdown: what the room is reading
	Notes  string `json:"notes"`  // Markdown
	Answer string `json:"answer"` // Markdown: that of a question, before the room sees it
	Tally  string `json:"tally"`  // Markdown: the room's votes on that question
	Board  string `json:"board"`  // plain text: how the room is doing on an exercise
	Next   string `json:"next"`   // Markdown; empty at the end

	Began  time.Time     `json:"began"`  // zero until the talk has started
	Length time.Duration `json:"length"` // zero if the agenda does not say
	Due    time.Duration `json:"due"`    // when this lesson should end; likewise
}

// A Request is what the notes ask of the presenter.
type Request struct {
	Turn  int       `json:"turn,omitzero"`  // 1 for the next page, -1 for the one before
	Began time.Time `json:"began,omitzero"` // sets the timer
}

// suffix ends a socket's name. It changes with the messages, so that two versions
// of the program ignore each other.
const suffix = ".v1"

// private makes dir, and closes it to other users even if it was there already.
func private(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	return os.Chmod(dir, 0o700)
}

// longestAddress is the most that a socket's path may have on macOS and the BSDs.
// Linux and Windows allow four bytes more.
const longestAddress = 103

// reach calls open with an address for the socket at path. One that would be too
// long goes through a link, which lasts only for the call.
func reach[T any](path string, open func(network, address string) (T, error)) (opened T, err error) {
	if len(path) <= longestAddress {
		return open("unix", path)
	}
	scratch, err := os.MkdirTemp("", "reentry")
	if err != nil {
		return opened, err
	}
	defer os.RemoveAll(scratch) //nolint:errcheck // it holds one link
	link := filepath.Join(scratch, "d")
	if err := os.Symlink(filepath.Dir(path), link); err != nil {
		return opened, err
	}
	address := filepath.Join(link, filepath.Base(path))
	if len(address) > longestAddress {
		return opened, errors.New("REENTRY_HOME and the temporary folder both have paths too long for a socket")
	}
	return open("unix", address)
}
