package export

import (
	"slices"

	"reentry/tui/internal/view/align"
	"reentry/tui/internal/view/pane"
)

// A pairKey identifies a pairing: the two reels, and the moment that the beat is about in each.
type pairKey struct {
	reelA, reelB, eventA, eventB int
	found                        bool
}

// pair finds, for each frame of a's reel, the event of b to show beside it.
// It adds the events that b's reel has no frame for to that reel's extras.
func (p *player) pair(a, b beat, reelA, reelB int) int {
	if reelA == reelB || a.narrations == nil { // a twin is only ever the second of a pair
		return -1
	}
	key := pairKey{reelA, reelB, a.event, b.event, a.found && b.found}
	if id, paired := p.pairingIDs[key]; paired {
		return id
	}
	events, partners, other := []int{}, partners(a, b), p.Reels[reelB]
	b.opens = pane.View{}
	for _, event := range p.Reels[reelA].Events {
		partner := partners[event+1]
		events = append(events, partner)
		if _, drawn := other.Extras[partner]; !drawn && !slices.Contains(other.Events, partner) {
			other.Extras[partner] = [2]partID{p.markup.panes(b, partner, shape{rows: mostRows}), p.sentence(b, partner)}
		}
	}
	p.pairingIDs[key], p.Pairings = len(p.Pairings), append(p.Pairings, events)
	return len(p.Pairings) - 1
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
