package room

import (
	"net/http"
	"slices"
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

// Ballots are the votes on one question.
type ballots struct {
	progress.TalkVotes
	tally Tally
}

func newBallots(options int) *ballots {
	return &ballots{progress.TalkVotes{Options: options, ByVoter: map[string]int{}}, make(Tally, options)}
}

// show closes the vote at its reveal, because the audience then knows
// the answer. If nobody voted, it was skipped by mistake, and opens again by itself.
func (b *ballots) show(p Poll) { b.Closed = p.Revealed || b.Closed && len(b.ByVoter) > 0 }

// ballots needs the lock.
func (r *Room) ballots(p Poll) *ballots {
	if b := r.polls[p.ID]; b == nil || b.Options != len(p.Options) {
		r.polls[p.ID] = newBallots(len(p.Options))
	}
	return r.polls[p.ID]
}

// Tally returns the votes on a question so far.
func (r *Room) Tally(p Poll) Tally {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.ballots(p).tally)
}

// Closed reports whether a question takes no more votes.
func (r *Room) Closed(p Poll) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.ballots(p).Closed
}

// Reopen lets the audience vote on a closed question. The votes so far still count.
func (r *Room) Reopen(p Poll) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.ballots(p).Closed = false
	r.moved.send()
	r.counted.send()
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
	const counted, tooLate = "Your vote is in.", "Your last vote came too late, and was not counted."
	r.mu.Lock()
	defer r.mu.Unlock()
	b := r.polls[poll]
	if b == nil {
		return http.StatusConflict, tooLate
	}
	before, voted := b.ByVoter[voter]
	switch {
	case voted && before == option: // a retry of a vote that was counted is never late
		return http.StatusOK, counted
	case b.Closed:
		return http.StatusConflict, tooLate
	case option < 0 || option >= len(b.tally):
		return http.StatusBadRequest, "There is no such option."
	case voted:
		b.tally[before]--
	case len(b.ByVoter) >= maxVoters:
		return http.StatusConflict, "This question has reached its limit of votes."
	}
	b.ByVoter[voter] = option
	b.tally[option]++
	r.counted.send()
	for follower, owner := range r.followers {
		if owner == voter { // so that a browser's tabs agree
			follower.send()
		}
	}
	return http.StatusOK, counted
}
