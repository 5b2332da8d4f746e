package room

import (
	"maps"
	"net/http"
	"slices"
	"sync"
	"time"
	"unicode/utf8"
)

// A Practice is the exercises of one slide.
type Practice struct {
	ID        string        `json:"id"`
	Exercises []Exercise    `json:"exercises"`
	Time      time.Duration `json:"-"` // where the countdown starts
}

// An Exercise is a page that a browser shows in a frame.
type Exercise struct {
	Title string                 `json:"title"` // plain text
	File  string                 `json:"file"`
	Page  func() ([]byte, error) `json:"-"` // is called in the background
}

// A Board is how the audience is doing on a slide's exercises. Its text is the
// audience's own, and is not safe for a terminal.
type Board struct {
	Left          time.Duration // in whole seconds; zero once the time is up
	Working, Done int
	Asking        []string // their names, the longest waiting first
	Failure       string   // the most common one among those who are working
	Failing       int      // how many have that one
	Unready       error    // why browsers can't run exercises, which may be [ErrBuilding]
}

type board struct {
	ends    time.Time
	reports map[string]report // by voter
}

type report struct {
	name, failure string
	done          bool
	asked         time.Time // zero unless they want help
}

// start offers a slide's pages, and starts its countdown unless that is running. It needs the lock.
func (r *Room) start(p Practice) {
	r.BuildEngine()
	if r.boards[p.ID] == nil {
		r.boards[p.ID] = &board{reports: map[string]report{}}
	}
	if b := r.boards[p.ID]; time.Until(b.ends) <= 0 {
		b.ends = time.Now().Add(p.Time)
	}
	for _, e := range p.Exercises {
		r.files[e.File] = sync.OnceValues(func() (download, error) { return compress(e.Page()) })
	}
}

// Extend adds time to the current slide's countdown, or takes it away.
func (r *Room) Extend(by time.Duration) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if b := r.boards[r.slide.Practice.ID]; b != nil {
		b.ends = time.Now().Add(max(time.Until(b.ends), 0) + by)
		r.changed.send()
	}
}

// nextSecond fires when the countdown next changes, and never if none is running.
func (r *Room) nextSecond() <-chan time.Time {
	r.mu.Lock()
	defer r.mu.Unlock()
	if b := r.boards[r.slide.Practice.ID]; b != nil && time.Since(b.ends) < time.Second { // the last tick may be late
		return time.After(time.Until(b.ends) % time.Second)
	}
	return nil
}

// Board returns the state of the current slide's exercises.
func (r *Room) Board() (summary Board) {
	r.mu.Lock()
	defer r.mu.Unlock()
	b := r.boards[r.slide.Practice.ID]
	if summary.Unready = r.unready; b == nil {
		return summary
	}
	summary.Left = max(time.Until(b.ends)+time.Second-1, 0).Truncate(time.Second)
	var asking []report
	failures := map[string]int{}
	for _, each := range b.reports {
		if !each.asked.IsZero() {
			asking = append(asking, each)
		}
		if each.done {
			summary.Done++
		} else if summary.Working++; each.failure != "" {
			failures[each.failure]++
		}
	}
	slices.SortFunc(asking, func(a, b report) int { return a.asked.Compare(b.asked) })
	for _, each := range asking {
		summary.Asking = append(summary.Asking, each.name)
	}
	for _, failure := range slices.Sorted(maps.Keys(failures)) {
		if failures[failure] > summary.Failing {
			summary.Failure, summary.Failing = failure, failures[failure]
		}
	}
	return summary
}

func (r *Room) takeStatus(voter string, field func(string) string) (status int, message string) {
	state := field("status")
	sent := report{name: field("name"), failure: field("failure"), done: state == "done"}
	if field("asking") == "true" {
		sent.asked = time.Now()
	}
	switch {
	case state != "working" && state != "done":
		return http.StatusBadRequest, "That is not a status."
	case utf8.RuneCountInString(sent.name) > maxName || utf8.RuneCountInString(sent.failure) > maxFailure:
		return http.StatusBadRequest, "The name or the failure is too long."
	case sent.name == "" && !sent.asked.IsZero():
		return http.StatusBadRequest, "Type your name, so that the speaker can find you."
	}
	return r.report(voter, field("practice"), sent)
}

func (r *Room) report(voter, practice string, sent report) (status int, message string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	b := r.boards[practice]
	if b == nil {
		return http.StatusConflict, "The talk has not reached this exercise."
	}
	before, known := b.reports[voter]
	if !known && len(b.reports) >= maxVoters {
		return http.StatusConflict, "This exercise has reached its limit of attendees."
	}
	if !sent.asked.IsZero() && !before.asked.IsZero() {
		sent.asked = before.asked // which is their place in the line
	}
	b.reports[voter] = sent
	r.changed.send()
	return http.StatusOK, "Your status is in."
}
