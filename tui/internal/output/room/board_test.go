package room

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"reflect"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"reentry/lessons/progress"
)

// exercises returns a slide with an exercise for each page.
func exercises(pages ...string) Slide {
	s := slide("Your turn", Poll{})
	s.Practice = Practice{ID: "lesson", Time: time.Hour}
	for i, page := range pages {
		name := "exercise-" + strconv.Itoa(i)
		s.Practice.Exercises = append(s.Practice.Exercises, Exercise{name, name + ".html", func() ([]byte, error) { return []byte(page), nil }})
	}
	return s
}

func (p phone) report(name, state, failure string, asking bool, want int) {
	p.t.Helper()
	form := url.Values{"practice": {"lesson"}, "name": {name}, "status": {state}, "failure": {failure}, "asking": {strconv.FormatBool(asking)}}
	if got := status(p.PostForm(p.room.url+"status", form)); got != want {
		p.t.Errorf("%v has status %d, want %d", form, got, want)
	}
}

func TestTheBoardCountsEachBrowserOnceWithinItsLimits(t *testing.T) {
	r := serve(t)
	a, b, c, d := join(t, r), join(t, r), join(t, r), join(t, r)
	a.report("", "working", "", false, http.StatusConflict)
	r.Show(exercises("page"))
	longName, longFailure := strings.Repeat("😀", maxName), strings.Repeat("😀", maxFailure)
	a.report(longName, "working", longFailure, true, http.StatusOK)
	b.report(" two\nlines ", "working", "It ran twice.", true, http.StatusOK)
	a.report(longName, "working", "It ran twice.", true, http.StatusOK)
	c.report("", "working", "A step failed.", false, http.StatusOK)
	d.report("", "done", "A step failed.", false, http.StatusOK)
	d.report(longName+"x", "working", "", false, http.StatusBadRequest)
	d.report("", "working", longFailure+"x", false, http.StatusBadRequest)
	d.report(" ", "working", "", true, http.StatusBadRequest)
	d.report("", "bored", "", false, http.StatusBadRequest)
	got := r.Board()
	if want := (Board{got.Left, 3, 1, []string{longName, "two lines"}, "It ran twice.", 2, got.Unready}); !reflect.DeepEqual(got, want) {
		t.Errorf("the board is %+v, want %+v", got, want)
	}
	for voter := range maxVoters {
		r.report(strconv.Itoa(voter), "lesson", report{})
	}
	if got := r.Board(); got.Working+got.Done != maxVoters {
		t.Errorf("the board has %d attendees", got.Working+got.Done)
	}
}

func TestTheCountdownOutlastsALookAtAnotherSlide(t *testing.T) {
	r := serve(t)
	r.Show(exercises("one", "two"))
	r.Extend(time.Hour)
	r.Show(slide("another", Poll{}))
	r.Show(exercises("one", "two"))
	if left := r.Board().Left; left <= time.Hour || left > 2*time.Hour {
		t.Errorf("%v is left", left)
	}
	if r.Extend(-3 * time.Hour); r.Board().Left != 0 {
		t.Errorf("%v is left after the end", r.Board().Left)
	}
}

func TestTheEngineIsCompressedAndLoadedOnce(t *testing.T) {
	r := serve(t)
	r.Show(exercises("the page"))
	ann := join(t, r)
	ann.follow()(`.html"}]}}`) // with nothing unready
	for name, want := range map[string]string{"exercise-0.html": "the page", "engine.js": engineScript} {
		request := must(http.NewRequest(http.MethodGet, r.url+"files/"+name, nil))
		response := must(ann.Do(request))
		if got := string(must(io.ReadAll(response.Body))); got != want || !response.Uncompressed || strings.Contains(response.Header.Get("Cache-Control"), "no-store") {
			t.Errorf("%s is %.40q, with %v", name, got, response.Header)
		}
		request.Header.Set("If-None-Match", response.Header.Get("ETag"))
		if got := status(ann.Do(request)); got != http.StatusNotModified {
			t.Errorf("%s has status %d the second time", name, got)
		}
	}
	if got := status(ann.Get(r.url + "files/exercise-1.html")); got != http.StatusNotFound {
		t.Errorf("an exercise that was not shown has status %d", got)
	}
}

func TestThereIsNothingToSendBeforeTheFirstSlide(t *testing.T) {
	r := serve(t)
	r.follow("")
	if waiting := r.render(); len(waiting) > 0 {
		t.Errorf("%d followers are woken", len(waiting))
	}
}

func TestTheTalkGoesOnWhileTheEngineIsBuiltAndIfThatFails(t *testing.T) {
	failure, fail := errors.New("a private path"), make(chan struct{})
	r := must(Open("127.0.0.1", progress.TalkRoom{}, func(ctx context.Context) ([]byte, error) {
		select {
		case <-fail:
		case <-ctx.Done():
		}
		return nil, failure
	}))
	t.Cleanup(r.Close)
	r.Show(exercises("page"))
	await := join(t, r).follow()
	await("The editor is being prepared")
	close(fail)
	if await("can't run exercises"); !errors.Is(r.Board().Unready, failure) {
		t.Errorf("the speaker is told %v", r.Board().Unready)
	}
}

func TestThePresenterIsWokenOnlyByAChange(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRoom(resumable(progress.TalkRoom{}), engine)
		defer r.Close()
		wakes := func(what string, least, most int) {
			t.Helper()
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			got := 0
			for r.Changed(ctx) == nil {
				got++
			}
			if got < least || got > most {
				t.Errorf("%s woke it %d times in a minute", what, got)
			}
		}
		r.Show(slide("a question", asked))
		wakes("a slide", 1, 1)
		wakes("nothing", 0, 0)
		r.vote("voter", asked.ID, 0)
		wakes("a vote", 1, 1)
		_, leave := r.follow("voter")
		wakes("a follower", 1, 1)
		leave()
		wakes("its leaving", 1, 1)
		r.Show(exercises("one"))
		wakes("a countdown", 59, 63)
		r.Extend(-2 * time.Hour)
		wakes("its end", 1, 1)
		r.report("voter", "lesson", report{done: true})
		wakes("a status", 1, 1)
	})
}
