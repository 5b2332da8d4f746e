package room

import (
	"net/http"
	"testing"
	"time"

	"reentry/lessons/progress"
)

func open(t *testing.T, last progress.TalkRoom) *Room {
	r := must(Open("127.0.0.1", last, engine))
	t.Cleanup(r.Close)
	return r
}

func TestARestartedRoomHasItsAddressAndItsVotes(t *testing.T) {
	first := open(t, progress.TalkRoom{})
	first.Show(slide("question", asked))
	ann, bob := join(t, first), join(t, first)
	ann.vote(2, http.StatusOK)
	first.Close()
	bob.CloseIdleConnections()

	second := open(t, first.State())
	if second.URL() != first.URL() {
		t.Fatalf("the room moved from %s to %s", first.URL(), second.URL())
	}
	bob.vote(1, http.StatusOK) // which was waiting to be sent, and comes before the speaker has resumed
	second.Show(slide("answer", revealed))
	if s := ann.follow()("answer"); s.Mine == nil || *s.Mine != 2 {
		t.Errorf("the question stands at %+v", s)
	}

	third := open(t, second.State()) // whose port is taken
	third.Show(slide("question", asked))
	if hasTally(t, third, 0, 1, 1); !third.Closed(asked) {
		t.Error("a restart reopened the vote")
	}
	third.StartOver()
	hasTally(t, third, 0, 0, 0)
}

func TestAnOldOrDamagedRoomIsNotResumed(t *testing.T) {
	const secret = "abcdefghijklmnop"
	votes := map[string]progress.TalkVotes{"q": {Options: 3, ByVoter: map[string]int{"a": 1, "b": 3, "c": -1}}, "r": {Options: -1}}
	for _, last := range []progress.TalkRoom{
		{Opened: time.Now().Add(-resumeWithin), Secret: secret, Votes: votes},
		{Opened: time.Now(), Secret: "{", Votes: votes},
	} {
		r := open(t, last)
		if hasTally(t, r, 0, 0, 0); r.secret == last.Secret {
			t.Errorf("the secret is still %q", r.secret)
		}
	}
	hasTally(t, open(t, progress.TalkRoom{Opened: time.Now(), Port: -1, Secret: secret, Votes: votes}), 0, 1, 0)
}

func TestAVoteReachesTheOtherTabAndCanBeReopened(t *testing.T) {
	r := serve(t)
	r.Show(slide("question", asked))
	ann := join(t, r)
	otherTab := ann.follow()
	otherTab("question")
	ann.vote(2, http.StatusOK)
	otherTab(`"mine":2`)

	r.Show(slide("answer", revealed))
	r.Show(slide("question", asked))
	otherTab(`"open":false`)
	ann.vote(2, http.StatusOK) // a retry of the vote that counted
	ann.vote(1, http.StatusConflict)
	r.Reopen(asked)
	otherTab(`"open":true`)
	ann.vote(1, http.StatusOK)
	hasTally(t, r, 0, 1, 0)
}
