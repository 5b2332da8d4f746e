package room

import (
	"net/http"
	"strconv"

	"reentry/lessons/progress"
)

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
