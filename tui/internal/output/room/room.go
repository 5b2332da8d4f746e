// Package room serves a talk to the audience's browsers, and counts their votes.
//
// Everything is under the talk's secret. A browser can load the page, follow a stream
// of slides, vote, load an exercise and its engine, and report how that is going.
// What the presenter calls never waits for any of them.
package room

import (
	"context"
	"crypto/rand"
	"html/template"
	"io"
	"log"
	"maps"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"reentry/lessons/progress"
)

// A Slide is what the phones show.
type Slide struct {
	Title    string               // plain text
	Lang     string               // of the text; may be empty
	HTML     func() template.HTML // is called in the background
	Poll     Poll                 // zero unless the slide asks or reveals a question
	Practice Practice             // zero unless the slide has exercises
}

// A Room is the audience of one talk.
type Room struct {
	BuildEngine func() // starts that in the background, once; otherwise it waits for the first exercise slide

	secret  string
	port    int
	opened  time.Time
	limiter *limiter
	url     string
	stop    context.CancelFunc
	server  *http.Server
	done    sync.WaitGroup
	moved   signal // there is a slide to render
	changed signal // there is something new for the presenter to show

	mu        sync.Mutex
	slide     Slide
	polls     map[string]progress.TalkVotes
	boards    map[string]*board
	files     map[string]func() (download, error) // by name
	unready   error                               // why there is no engine to serve
	view      view
	followers map[signal]string // the voter of each
}

// A signal holds one wake-up, however many were sent.
type signal chan struct{}

func (s signal) send() {
	select {
	case s <- struct{}{}:
	default:
	}
}

// Open listens at HOST:PORT, HOST or :PORT, or with no address on the local
// network. If the talk had a room recently, this one takes its place. It must be closed.
func Open(address string, last progress.TalkRoom, engine Builder) (*Room, error) {
	listen, host, err := addresses(address, localNetworks)
	if err != nil {
		return nil, err
	}
	last = resumable(last)
	listener, err := listenAgain(listen, last.Port)
	if err != nil {
		return nil, err
	}
	r := newRoom(last, engine)
	r.port = listener.Addr().(*net.TCPAddr).Port
	r.url = (&url.URL{Scheme: "http", Host: net.JoinHostPort(host, strconv.Itoa(r.port)), Path: r.path()}).String()
	r.done.Go(func() { _ = r.server.Serve(listener) }) // it tries again after any temporary error
	return r, nil
}

func newRoom(last progress.TalkRoom, engine Builder) *Room {
	ctx, stop := context.WithCancel(context.Background())
	r := &Room{
		secret: last.Secret, opened: time.Now(), limiter: newLimiter(), stop: stop, moved: make(signal, 1), changed: make(signal, 1),
		polls: map[string]progress.TalkVotes{}, boards: map[string]*board{}, followers: map[signal]string{},
		files: map[string]func() (download, error){}, unready: ErrBuilding,
	}
	maps.Copy(r.polls, last.Votes)
	r.BuildEngine = sync.OnceFunc(func() { r.done.Go(func() { r.buildEngine(ctx, engine) }) })
	r.server = &http.Server{
		Handler: r.limiter.pace(r.routes()), ConnState: r.limiter.count, ConnContext: r.limiter.admit,
		BaseContext: func(net.Listener) context.Context { return ctx },
		ReadTimeout: timeout, WriteTimeout: 2 * timeout, MaxHeaderBytes: maxHeaderBytes,
		DisableGeneralOptionsHandler: true,
		ErrorLog:                     log.New(io.Discard, "", 0), // the terminal is the slide
	}
	r.done.Go(func() { r.broadcast(ctx) })
	return r
}

func (r *Room) path() string { return "/" + r.secret + "/" }

// URL returns the address that the audience opens.
func (r *Room) URL() string { return r.url }

// Close disconnects everyone.
func (r *Room) Close() {
	r.stop()
	_ = r.server.Close() // nothing is left to do about a listener that will not close
	r.done.Wait()
}

// Show sends a slide to the phones. Its poll opens or closes at once.
func (r *Room) Show(s Slide) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.slide = s
	if s.Poll.ID != "" {
		// A question that nobody voted on was skipped by mistake, and opens again by itself.
		votes := r.votes(s.Poll)
		r.setClosed(s.Poll, s.Poll.Revealed || votes.Closed && len(votes.ByVoter) > 0)
	}
	if s.Practice.ID != "" {
		r.start(s.Practice)
	}
	r.moved.send()
}

// Followers returns how many browsers are showing the talk.
func (r *Room) Followers() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.followers)
}

// Changed waits until a tally, a board, its countdown or the number of followers may have changed.
// However fast votes come, it returns at most five times a second.
func (r *Room) Changed(ctx context.Context) error {
	if pause(ctx, time.Second/5) {
		select {
		case <-r.changed:
		case <-r.nextSecond():
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}

const (
	// resumeWithin is how long after a presenter starts the next one takes over its room.
	resumeWithin = 12 * time.Hour
	secretLength = 16 // 80 bits, which leaves the QR code small enough for 24 rows
)

var validSecret = regexp.MustCompile(`^[a-z2-7]{` + strconv.Itoa(secretLength) + `}$`)

// resumable returns the last room, or a new one if that is old, missing or damaged.
func resumable(last progress.TalkRoom) progress.TalkRoom {
	if time.Since(last.Opened) < resumeWithin && validSecret.MatchString(last.Secret) {
		return last
	}
	return progress.TalkRoom{Secret: strings.ToLower(rand.Text()[:secretLength])}
}

// listenAgain prefers the last port when any port will do, because phones are still trying that one.
func listenAgain(address string, lastPort int) (net.Listener, error) {
	if host, anyPort := strings.CutSuffix(address, ":0"); anyPort {
		if listener, err := net.Listen("tcp", host+":"+strconv.Itoa(lastPort)); err == nil {
			return listener, nil
		}
	}
	return net.Listen("tcp", address)
}

// State returns what [Open] needs to resume this room. It has no names or
// statuses, which the browsers send again.
func (r *Room) State() progress.TalkRoom {
	r.mu.Lock()
	defer r.mu.Unlock()
	state := progress.TalkRoom{Opened: r.opened, Port: r.port, Secret: r.secret, Votes: map[string]progress.TalkVotes{}}
	for id, votes := range r.polls {
		votes.ByVoter = maps.Clone(votes.ByVoter)
		state.Votes[id] = votes
	}
	return state
}

// StartOver forgets the votes, and keeps the address.
func (r *Room) StartOver() {
	r.mu.Lock()
	defer r.mu.Unlock()
	clear(r.polls)
	r.moved.send()
}

// A Poll is a question for the audience.
type Poll struct {
	ID       string   // the same for the question and its reveal, and another if the options change
	Options  []string // Markdown
	Revealed bool
	Answer   int // the option that the execution confirms; negative if there is none yet
}

// A Tally is the number of votes for each option.
type Tally []int

// Total returns the number of votes.
func (t Tally) Total() (total int) {
	for _, votes := range t {
		total += votes
	}
	return total
}

// votes returns those on a question. It needs the lock.
func (r *Room) votes(p Poll) progress.TalkVotes {
	if votes := r.polls[p.ID]; votes.ByVoter == nil || votes.Options != len(p.Options) {
		r.polls[p.ID] = progress.TalkVotes{Options: len(p.Options), ByVoter: map[string]int{}}
	}
	return r.polls[p.ID]
}

// setClosed needs the lock.
func (r *Room) setClosed(p Poll, closed bool) {
	votes := r.votes(p)
	votes.Closed = closed
	r.polls[p.ID] = votes
}

func count(votes progress.TalkVotes) Tally {
	tally := make(Tally, votes.Options)
	for _, option := range votes.ByVoter {
		if 0 <= option && option < len(tally) { // a saved room may be damaged
			tally[option]++
		}
	}
	return tally
}

// Tally returns the votes on a question so far.
func (r *Room) Tally(p Poll) Tally {
	r.mu.Lock()
	defer r.mu.Unlock()
	return count(r.votes(p))
}

// Closed reports whether a question takes no more votes.
func (r *Room) Closed(p Poll) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.votes(p).Closed
}

// Reopen lets the audience vote on a closed question. The votes so far still count.
func (r *Room) Reopen(p Poll) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.setClosed(p, false)
	r.moved.send()
}

func (r *Room) takeVote(voter string, field func(string) string) (status int, message string) {
	option, err := strconv.Atoi(field("option"))
	if err != nil {
		return http.StatusBadRequest, "That is not a vote."
	}
	return r.vote(voter, field("poll"), option)
}

func (r *Room) vote(voter, poll string, option int) (status int, message string) {
	const counted = "Your vote is in."
	r.mu.Lock()
	defer r.mu.Unlock()
	votes := r.polls[poll]
	before, voted := votes.ByVoter[voter]
	switch {
	case voted && before == option: // a retry of a vote that was counted is never late
		return http.StatusOK, counted
	case votes.ByVoter == nil || votes.Closed:
		return http.StatusConflict, "Your last vote came too late, and was not counted."
	case option < 0 || option >= votes.Options:
		return http.StatusBadRequest, "There is no such option."
	case !voted && len(votes.ByVoter) >= maxVoters:
		return http.StatusConflict, "This question has reached its limit of votes."
	}
	votes.ByVoter[voter] = option
	r.changed.send()
	for follower, owner := range r.followers {
		if owner == voter { // so that a browser's tabs agree
			follower.send()
		}
	}
	return http.StatusOK, counted
}
