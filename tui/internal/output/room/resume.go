package room

import (
	"crypto/rand"
	"maps"
	"net"
	"regexp"
	"strconv"
	"strings"
	"time"

	"reentry/lessons/progress"
)

const (
	// resumeWithin is how long after a presenter starts the next one takes over its room.
	resumeWithin = 12 * time.Hour
	secretLength = 16 // 80 bits, which leaves the QR code small enough for 24 rows
	maxOptions   = 9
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

func restore(saved map[string]progress.TalkVotes) map[string]*ballots {
	polls := map[string]*ballots{}
	for id, votes := range saved {
		b := newBallots(min(max(votes.Options, 0), maxOptions))
		for voter, option := range votes.ByVoter {
			if 0 <= option && option < b.Options {
				b.ByVoter[voter] = option
				b.tally[option]++
			}
		}
		b.Closed, polls[id] = votes.Closed, b
	}
	return polls
}

// State returns what [Open] needs to resume this room. It has no names or
// statuses, which the browsers send again.
func (r *Room) State() progress.TalkRoom {
	r.mu.Lock()
	defer r.mu.Unlock()
	state := progress.TalkRoom{Opened: r.opened, Port: r.port, Secret: r.secret, Votes: map[string]progress.TalkVotes{}}
	for id, b := range r.polls {
		state.Votes[id] = progress.TalkVotes{Options: b.Options, ByVoter: maps.Clone(b.ByVoter), Closed: b.Closed}
	}
	return state
}

// StartOver forgets the votes, and keeps the address.
func (r *Room) StartOver() {
	r.mu.Lock()
	defer r.mu.Unlock()
	clear(r.polls)
	r.moved.send()
	r.counted.send()
}
