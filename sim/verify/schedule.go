package verify

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	"reentry/sim"
	"reentry/sim/lab"
)

// A Fault is a kind of thing that a schedule does to a workflow.
type Fault string

// The faults, of which the first are done to one step.
const (
	KillBefore  Fault = "kill before"
	KillBetween Fault = "kill between"
	KillAfter   Fault = "kill after"
	FailOnce    Fault = "fail once"
	FailForGood Fault = "fail for good"
	EventEarly  Fault = "event early"
	EventLate   Fault = "event late"
	EventNever  Fault = "event never"
	Reordered   Fault = "other order"
	Deployed    Fault = "deploy"

	Replayed   Fault = "replay"
	MovedClock Fault = "clock moved"
	Combined   Fault = "combined"
)

// Faults lists them all.
var Faults = []Fault{
	KillBefore, KillBetween, KillAfter, FailOnce, FailForGood, EventEarly, EventLate, EventNever, Reordered, Deployed,
	Replayed, MovedClock, Combined,
}

// A schedule is what is to be done to a workflow. Whatever it does not mention
// goes well: an event comes in time, a sleep ends, and a kill is followed by a new process.
type schedule struct {
	step    string
	fault   Fault
	target  *sim.Key                   // the step that must come up for the fault to happen, if there is one
	origin  *life                      // in which that step came up
	results map[string]json.RawMessage // that steps are given, so that it comes up again

	interrupted bool              // at every step, where otherwise only a kill or a wait makes it replay
	thorough    bool              // it has processes of its own, so that what it leaves behind is seen
	old, deploy bool              // it begins on the old code, which is replaced when it first stops
	armed       []lab.Action      // before it begins
	events      map[sim.Key]Fault // by wait, if its event is late or never comes
	otherEvents Fault             // the same for every wait that events lacks
	early       []string          // events that are sent before it begins
	downFor     time.Duration     // after a kill
	// If set, it is entered once more when it has ended, at the time given.
	againAt  func(now time.Time) time.Time
	seed     uint64
	patience time.Duration // as [lab.Simulation] takes it
}

// with returns the schedule with another fault. The actions are the planner's own, so they parse.
func (s schedule) with(step string, fault Fault, actions ...string) schedule {
	s.step, s.fault, s.armed = step, fault, slices.Clone(s.armed)
	for _, text := range actions {
		s.armed = append(s.armed, action(text))
	}
	return s
}

func action(text string) lab.Action {
	a, err := lab.ParseAction(text)
	if err != nil {
		panic(err)
	}
	return a
}

var killPoints = []struct {
	fault Fault
	word  string
}{{KillBetween, "between"}, {KillAfter, "after"}, {KillBefore, "before"}}

// A planner makes schedules from the lives that it is shown.
type planner struct {
	random  *rand.Rand
	placeOf func(*call) place
	planned map[place]bool // whose steps have their schedules
	all     []schedule     // those that disturb one step
}

func newPlanner(seed uint64, placeOf func(*call) place) *planner {
	return &planner{random: rand.New(rand.NewPCG(seed, 0)), placeOf: placeOf, planned: map[place]bool{}}
}

// hasNewSteps reports whether a life came to steps that no other has, such as those
// that undo a failure. It goes by their place in the source, as an ID may be new each time.
func (p *planner) hasNewSteps(l *life) bool {
	return slices.ContainsFunc(l.calls, func(c *call) bool { return !p.planned[p.placeOf(c)] })
}

// singles returns a schedule for each fault that can be added to one that gave a life. The most
// telling come first, in case the budget ends, and the moves of the clock are for after all the others.
func (p *planner) singles(base schedule, l *life) (wave, clock []schedule) {
	base.interrupted, base.thorough, base.againAt, base.target, base.origin = false, false, nil, nil, l
	base.results = l.trial.Results
	calls := slices.DeleteFunc(slices.Clone(l.calls), func(c *call) bool { return p.planned[p.placeOf(c)] })
	if len(calls) == 0 && len(p.all) > 0 {
		return nil, nil
	}
	var perStep []schedule
	for i, point := range killPoints {
		for _, c := range calls {
			at := base
			at.target = &c.key
			perStep = append(perStep, at.with(l.nameOf(c), point.fault, "crash "+point.word+" "+lab.Word(l.nameOf(c))))
			if i == 0 {
				p.planned[p.placeOf(c)] = true
				perStep = append(perStep, faultsOf(at, l, c)...)
			}
		}
	}
	for _, batch := range l.batches {
		if slices.ContainsFunc(batch, func(c *call) bool { return slices.Contains(calls, c) }) {
			perStep = append(perStep, p.orders(base, l, batch)...)
		}
	}
	p.all = append(p.all, perStep...)

	replayed := base.with("", Replayed)
	again := replayed
	replayed.interrupted, again.againAt = true, func(now time.Time) time.Time { return now }
	wave, clock = slices.Concat([]schedule{replayed, again}, perStep), clockMoves(base)
	wave[0].thorough = true
	// These are for other random numbers and map orders. Each run draws again, so a longer workflow needs fewer.
	wave = append(wave, slices.Repeat([]schedule{replayed}, min(7, 35/max(len(l.calls), 1)))...)
	for _, schedules := range [][]schedule{wave, clock} {
		for i := range schedules {
			schedules[i].seed = p.seed()
		}
	}
	return wave, clock
}

func (p *planner) seed() uint64 { return p.random.Uint64N(1000) }

func faultsOf(base schedule, l *life, c *call) (faults []schedule) {
	name := l.nameOf(c)
	word := lab.Word(name)
	if !c.isWait {
		faults = []schedule{base.with(name, FailOnce, "fail "+word+" 1"), base.with(name, FailForGood, "fail "+word)}
		faults[1].interrupted = l.isShort() // so that the warnings of the path that it opens are seen
		if slices.ContainsFunc(l.effects, func(e effect) bool { return keyOf(e.Event) == c.key && e.Value != "" }) {
			nextDay := base.with(name, KillBetween, "crash between "+word) // for a key that is made from the time
			nextDay.downFor = 25*time.Hour + 61*time.Second
			faults = append(faults, nextDay)
		}
		return faults
	}
	if c.event == "" {
		return nil
	}
	for _, fault := range []Fault{EventEarly, EventLate, EventNever} {
		s := base.with(name, fault)
		s.events = map[sim.Key]Fault{c.key: fault}
		if maps.Copy(s.events, base.events); fault == EventEarly {
			s.early = slices.Concat(base.early, slices.Repeat([]string{c.event}, c.key.Repeat+1))
		}
		s.interrupted = l.isShort()
		faults = append(faults, s)
	}
	return faults
}

// orders has every order of a few parallel steps, and of more the first, its reverse and some from the seed.
func (p *planner) orders(base schedule, l *life, batch []*call) (schedules []schedule) {
	const most = 6
	var names []string
	for _, c := range batch {
		if !c.isWait {
			names = append(names, l.nameOf(c))
		}
	}
	slices.Sort(names)
	seen := map[string]bool{}
	for try := 0; len(names) > 1 && len(seen) < most && try < 100; try++ {
		if try == 1 {
			slices.Reverse(names)
		} else if try > 1 {
			p.random.Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
		}
		words := "order"
		for _, name := range names {
			words += " " + lab.Word(name)
		}
		if !seen[words] {
			s := base.with(names[0], Reordered, words)
			seen[words], s.interrupted = true, true
			schedules = append(schedules, s)
		}
	}
	return schedules
}

// clockMoves replay a finished memo at each hour, on each day of the week, and
// on both sides of a month's end and a year's.
func clockMoves(base schedule) (moves []schedule) {
	add := func(at func(now time.Time) time.Time) {
		s := base.with("", MovedClock)
		s.againAt = at
		moves = append(moves, s)
	}
	for hours := 1; hours < 24; hours++ {
		add(func(now time.Time) time.Time {
			return now.Add(time.Duration(hours)*time.Hour + time.Duration(hours*7%60)*(time.Minute+time.Second))
		})
	}
	for days := 1; days < 7; days++ {
		add(func(now time.Time) time.Time { return now.AddDate(0, 0, days) })
	}
	for _, day := range []int{0, 1} { // day 0 is the last of the month before
		add(func(now time.Time) time.Time { return time.Date(now.Year(), now.Month()+2, day, 12, 0, 0, 0, time.UTC) })
		add(func(now time.Time) time.Time {
			return time.Date(now.Year()+1, time.January, day, 12, 0, 0, 0, time.UTC)
		})
	}
	return moves
}

// detours look for steps that no single fault leads to: the workflow begins at other times, or gets none of its events.
func detours() []schedule {
	wave := []schedule{{fault: EventNever, otherEvents: EventNever}}
	for _, move := range clockMoves(schedule{}) {
		wave = append(wave, schedule{fault: MovedClock, armed: []lab.Action{advance(move.againAt(lab.SimulationStart).Sub(lab.SimulationStart))}})
	}
	return wave
}

// deploys stop the old code at every point, and go on with the new.
func deploys(old *life) (wave []schedule) {
	base := schedule{old: true, deploy: true}
	for _, word := range []string{"after", "before", "between"} {
		for _, c := range old.calls {
			wave = append(wave, base.with(old.nameOf(c), Deployed, fmt.Sprint("crash ", word, " ", lab.Word(old.nameOf(c)))))
		}
	}
	return wave
}

// combinations are of two or three single faults, drawn by the seed.
func (p *planner) combinations() (wave []schedule) {
	const most = 200
	seen := map[string]bool{}
	for range min(len(p.all)*(len(p.all)-1)/2, 2*len(p.all), most) {
		s := schedule{fault: Combined, seed: p.seed(), events: map[sim.Key]Fault{}}
		for range 2 + p.random.IntN(2) {
			single := p.all[p.random.IntN(len(p.all))]
			for _, a := range single.armed {
				if !slices.ContainsFunc(s.armed, func(b lab.Action) bool { return a.String() == b.String() }) {
					s.armed = append(s.armed, a)
				}
			}
			maps.Copy(s.events, single.events)
			s.downFor, s.early = max(s.downFor, single.downFor), append(s.early, single.early...)
		}
		if name := fmt.Sprint(s.armed, s.events); !seen[name] {
			seen[name], wave = true, append(wave, s)
		}
	}
	return wave
}

// isShort reports whether a replay at every step is cheap. Its cost is the square of their number.
func (l *life) isShort() bool { return len(l.calls) <= 20 }
