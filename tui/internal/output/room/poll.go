package room

import (
	"net/http"
	"slices"
	"strconv"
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

// Ballots are the votes on one question.
type ballots struct {
	byVoter map[string]int
	tally   Tally
	closed  bool
}

// show closes the vote permanently at its reveal, because the audience then knows
// the answer. If nobody voted, it was skipped by mistake, and can be opened again.
func (b *ballots) show(p Poll) { b.closed = p.Revealed || b.closed && len(b.byVoter) > 0 }

// ballots needs the lock.
func (r *Room) ballots(p Poll) *ballots {
	if r.polls[p.ID] == nil {
		r.polls[p.ID] = &ballots{byVoter: map[string]int{}, tally: make(Tally, len(p.Options))}
	}
	return r.polls[p.ID]
}

// Tally returns the votes on a question so far.
func (r *Room) Tally(p Poll) Tally {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.ballots(p).tally)
}

func (r *Room) serveVote(w http.ResponseWriter, request *http.Request) {
	voter := voterOf(request)
	option, err := strconv.Atoi(request.PostFormValue("option"))
	switch {
	case voter == "":
		http.Error(w, "Voting needs a cookie. Allow cookies, and reload the page.", http.StatusForbidden)
	case err != nil:
		http.Error(w, "That is not a vote.", http.StatusBadRequest)
	default:
		status, message := r.vote(voter, request.PostFormValue("poll"), option)
		http.Error(w, message, status)
	}
}

func (r *Room) vote(voter, poll string, option int) (status int, message string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	b := r.polls[poll]
	if b == nil || b.closed {
		return http.StatusConflict, "Too late: this vote has closed."
	}
	before, voted := b.byVoter[voter]
	switch {
	case option < 0 || option >= len(b.tally):
		return http.StatusBadRequest, "There is no such option."
	case voted:
		b.tally[before]--
	case len(b.byVoter) >= maxVoters:
		return http.StatusConflict, "This question has reached its limit of votes."
	}
	b.byVoter[voter] = option
	b.tally[option]++
	r.counted.send()
	return http.StatusOK, "Your vote is in."
}
