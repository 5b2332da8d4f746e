package export

import (
	"fmt"
	"html"
	"slices"

	"reentry/tui/internal/flow/walk"
	"reentry/tui/internal/view/align"
	"reentry/tui/internal/view/motion"
	"reentry/tui/internal/view/pane"
	"reentry/tui/internal/view/timeline"
)

const (
	mostTraceEvents, lastTraceEvents = 20_000, 2_000 // a longer trace keeps only its first and last events
	mostBeatFrames                   = 100           // of each of a beat's runs

	mostReelRows, leastRows = 400_000, 20 // of a pane over all of a reel's frames, and in each of them
	mostWideFrames          = 2_000       // a longer reel has only the narrow pictures
)

// A player is what the page's script draws from. web/player.js describes the fields.
type player struct {
	*markup
	Reels    []reel       `json:"reels"`
	Beats    []playerBeat `json:"beats"`
	MoveTime int64        `json:"moveTime"`

	reelIDs map[string]int
}

// A reel is the frames of one recording, drawn with one set of panes.
type reel struct {
	Length    int      `json:"length"`
	Outcome   string   `json:"outcome"`
	LeftOut   string   `json:"leftOut"`
	Events    []int    `json:"events"`
	Sentences []partID `json:"sentences"`
	Moves     []partID `json:"moves"`
	Narrow    []partID `json:"narrow"`
	Wide      []partID `json:"wide"`

	Extras map[int][2]partID `json:"extras"`
}

type playerBeat struct {
	IDs      []string `json:"ids"`
	Chapter  string   `json:"chapter"`
	Question string   `json:"question"`
	Asks     bool     `json:"asks"`
	Answer   int      `json:"answer"`
	Holds    []hold   `json:"holds"`
	Takes    []take   `json:"takes"`
}

// A hold is the last frame that the reader may step to while a question is open.
type hold struct {
	Question string `json:"question"`
	Frame    int    `json:"frame"`
}

// A take is one variant of a beat: under its own interrupt, under another, or as its twin.
type take struct {
	Label      string   `json:"label"`
	Narrations []partID `json:"narrations"`
	Reel       int      `json:"reel"`
	Frame      int      `json:"frame"`
	Steps      []step   `json:"steps"`
	Own        []partID `json:"own"`
	Pairings   [][]int  `json:"pairings"`
	Spoils     []string `json:"spoils"`
}

// A step is a [motion.Step] on the way to a take's frame.
type step struct {
	Frame int   `json:"frame"`
	Lasts int64 `json:"lasts"`
	Moves bool  `json:"moves"`
}

func newPlayer(m *Material) *player {
	p := &player{MoveTime: motion.EventTime.Milliseconds(), markup: newMarkup(), reelIDs: map[string]int{}}
	for index, b := range m.beats {
		played := playerBeat{IDs: b.ids, Chapter: b.chapter, Answer: walk.None}
		if q := b.question; q != nil && (b.asks() || m.beats[index-1].asks()) { // a question whose run is missing is not asked
			played.Question, played.Asks, played.Answer = q.ID, b.asks(), q.Answer
		}
		runs := append([]beat{b}, b.others...)
		for i, run := range runs {
			switch {
			case !m.isLesson():
				played.Takes = append(played.Takes, p.traceTake(run))
			case i == 0:
				played.Takes = append(played.Takes, p.lessonTake(run, m.wayTo(index)))
			default:
				played.Takes = append(played.Takes, p.lessonTake(run, nil))
				played.Takes[i].Spoils = spoiled(m.beats[index+1:], run.recording)
			}
		}
		for i := range runs {
			for j := range runs {
				pairing := p.pair(runs[i], runs[j], played.Takes[i].Reel, played.Takes[j].Reel)
				played.Takes[i].Pairings = append(played.Takes[i].Pairings, pairing)
			}
		}
		played.Holds = holds(m.beats, index, p.Reels[played.Takes[0].Reel])
		p.Beats = append(p.Beats, played)
	}
	return p
}

// holds keeps the rest of a run from answering a question that is asked at or after a beat.
// Before the question, the reader may go as far as the lesson itself does by then.
func holds(beats []beat, index int, r reel) []hold {
	found, run, furthest := []hold{}, beats[index].recording, -1
	for i, b := range beats {
		if b.recording == run {
			furthest = max(furthest, b.event)
		}
		if i < index || !b.asks() || b.recording != run && beats[i+1].recording != run {
			continue
		}
		event := furthest
		if i == index {
			event = b.event
		}
		found = append(found, hold{b.question.ID, r.frameBy(event)})
	}
	return found
}

// frameBy returns the last frame that is not after an event.
func (r reel) frameBy(event int) int {
	after, _ := slices.BinarySearch(r.Events, event+1)
	return after - 1
}

func (p *player) traceTake(b beat) take {
	var events []int
	for event := -1; event < b.Len(); event++ {
		if event == mostTraceEvents-lastTraceEvents {
			event = max(event, b.Len()-lastTraceEvents)
		}
		events = append(events, event)
	}
	leftOut := ""
	if b.Len() > mostTraceEvents {
		leftOut = fmt.Sprintf("A page holds %s events, so events %s to %s are left out. The command reentry view shows them all.",
			timeline.Number(mostTraceEvents), timeline.Number(mostTraceEvents-lastTraceEvents+1), timeline.Number(b.Len()-lastTraceEvents))
	}
	return take{Reel: p.reel(b, events, leftOut)}
}

func (p *player) lessonTake(b beat, way motion.Script) take {
	events := append(b.stops(mostBeatFrames), b.event)
	for _, s := range way {
		if s.Move != nil { // any other step makes do with the nearest frame
			events = append(events, s.Event)
		}
	}
	slices.Sort(events)
	events = slices.Compact(events)
	leftOut := ""
	if len(events) <= b.Len() {
		leftOut = fmt.Sprintf("This page has %d of the run's %s events.", len(events)-1, timeline.Number(b.Len()))
	}
	t := take{Label: b.label, Frame: slices.Index(events, b.event), Reel: p.reel(b, events, leftOut)}
	for _, s := range way {
		t.Steps = append(t.Steps, step{p.Reels[t.Reel].frameBy(s.Event), s.Lasts.Milliseconds(), s.Move != nil})
	}
	t.Own = []partID{p.panes(b, b.event, shape{false, mostRows}), p.panes(b, b.event, shape{true, mostRows})}
	for _, narration := range b.narrations {
		t.Narrations = append(t.Narrations, p.text(narration))
	}
	return t
}

// reel draws a beat's panes at some events, or reuses the same frames from another beat.
func (p *player) reel(b beat, events []int, leftOut string) int {
	key := fmt.Sprintf("%p %v %v", b.recording, b.panes, events)
	if id, drawn := p.reelIDs[key]; drawn {
		return id
	}
	b.opens = pane.View{}
	r := reel{Length: b.Len(), LeftOut: leftOut, Events: events, Extras: map[int][2]partID{}}
	if b.Len() > 0 {
		r.Outcome = b.Outcome()
	}
	for _, event := range events {
		rows := min(max(mostReelRows/len(events), leastRows), mostRows)
		if event == b.Len()-1 {
			rows = mostTraceEvents
		}
		r.Narrow = append(r.Narrow, p.panes(b, event, shape{false, rows}))
		if len(events) <= mostWideFrames {
			r.Wide = append(r.Wide, p.panes(b, event, shape{true, rows}))
		}
		r.Sentences = append(r.Sentences, p.sentence(b, event))
		r.Moves = append(r.Moves, p.move(motion.MoveAt(b.At(event))))
	}
	p.reelIDs[key], p.Reels = len(p.Reels), append(p.Reels, r)
	return len(p.Reels) - 1
}

func (p *player) sentence(b beat, event int) partID {
	return p.text(html.EscapeString(b.At(event).Sentence()))
}

// pair finds, for each frame of a's reel, the event of b to show beside it.
// It adds the events that b's reel has no frame for to that reel's extras.
func (p *player) pair(a, b beat, reelA, reelB int) (events []int) {
	if reelA == reelB || a.narrations == nil { // a twin is only ever the second of a pair
		return nil
	}
	partners, other := partners(a, b), p.Reels[reelB]
	b.opens = pane.View{}
	for _, event := range p.Reels[reelA].Events {
		partner := partners[event+1]
		events = append(events, partner)
		if _, drawn := other.Extras[partner]; !drawn && !slices.Contains(other.Events, partner) {
			other.Extras[partner] = [2]partID{p.panes(b, partner, shape{rows: mostRows}), p.sentence(b, partner)}
		}
	}
	return events
}

// partners returns the event that b has reached before a's first event, and at each of them.
// Where both runs have the moment that the beat is about, they reach it together: the last
// finalizer of one is beside the last of the other, however many each has.
func partners(a, b beat) []int {
	partners := append([]int{-1}, align.Partners(a.Trace(), b.Trace())...)
	if !a.found || !b.found {
		return partners
	}
	for event := range a.Len() - 1 { // the two still end together
		if event <= a.event {
			partners[event+1] = min(partners[event+1], b.event)
		}
		if event >= a.event {
			partners[event+1] = max(partners[event+1], b.event)
		}
	}
	return partners
}

// spoiled returns the questions in some beats that are about the same code as a run, under the same interrupt.
func spoiled(beats []beat, run *recording) []string {
	questions, header := []string{}, run.Trace().Header
	for _, b := range beats {
		if own := b.Trace().Header; b.question != nil && own.Source == header.Source && own.Interrupt == header.Interrupt {
			questions = append(questions, b.question.ID)
		}
	}
	return slices.Compact(questions)
}
