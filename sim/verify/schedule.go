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

// A Fault is a kind of trouble that a schedule injects.
type Fault string

// The faults. The first group applies to one step, and the second to the whole workflow.
const (
	KillBefore  Fault = "kill before"
	KillBetween Fault = "kill between"
	KillAfter   Fault = "kill after"
	FailOnce    Fault = "fail once"
	FailAlways  Fault = "fail always"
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
	KillBefore, KillBetween, KillAfter, FailOnce, FailAlways, EventEarly, EventLate, EventNever, Reordered, Deployed,
	Replayed, MovedClock, Combined,
}

// A schedule says which faults to inject into one execution. Everything else goes well:
// events arrive in time, sleeps end, and a new process starts after a kill.
type schedule struct {
	step    string
	fault   Fault
	target  *sim.Key                   // the step that must be reached for the fault to happen, if any
	origin  *execution                 // an execution that reached that step
	results map[string]json.RawMessage // fixed step results that lead to it again

	interrupted bool                          // replay at every step, not only after a kill or a wait
	ownProcess  bool                          // share no process, so that leaks are visible
	old, deploy bool                          // begin on the old code, and deploy the new code at the first kill
	armed       []lab.Action                  // done before the workflow starts
	events      map[sim.Key]Fault             // the waits whose event is late or never arrives
	otherEvents Fault                         // the fault for all other waits
	early       []string                      // events to send before the workflow starts
	downFor     time.Duration                 // how long a restart takes after a kill
	reenterAt   func(now time.Time) time.Time // if set, when to enter the finished workflow once more
	seed        uint64
	stallLimit  time.Duration // see [lab.Simulation]
}

// with returns the schedule with one more fault. The planner writes the actions itself, so they always parse.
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

// A planner makes schedules from the executions seen so far.
type planner struct {
	random  *rand.Rand
	placeOf func(*call) place
	planned map[place]bool // places whose steps already have schedules
	all     []schedule     // the schedules with a fault at one step
}

func newPlanner(seed uint64, placeOf func(*call) place) *planner {
	return &planner{random: rand.New(rand.NewPCG(seed, 0)), placeOf: placeOf, planned: map[place]bool{}}
}

// hasNewSteps reports whether an execution reached steps that no other has, such as those that
// undo a failure. It compares places in the source, because an ID may be different each time.
func (p *planner) hasNewSteps(x *execution) bool {
	return slices.ContainsFunc(x.calls, func(c *call) bool { return !p.planned[p.placeOf(c)] })
}

// singles returns a schedule for each fault that can be added to base, which produced x. Those most likely to
// find a bug come first, in case the budget runs out. The clock moves are returned apart, to be tried last.
func (p *planner) singles(base schedule, x *execution) (wave, clock []schedule) {
	base.interrupted, base.ownProcess, base.reenterAt, base.target, base.origin = false, false, nil, nil, x
	base.results = x.trial.Results
	calls := slices.DeleteFunc(slices.Clone(x.calls), func(c *call) bool { return p.planned[p.placeOf(c)] })
	if len(calls) == 0 && len(p.all) > 0 {
		return nil, nil
	}
	var perStep []schedule
	for i, point := range killPoints {
		for _, c := range calls {
			at := base
			at.target = &c.key
			perStep = append(perStep, at.with(x.nameOf(c), point.fault, "crash "+point.word+" "+lab.Word(x.nameOf(c))))
			if i == 0 {
				p.planned[p.placeOf(c)] = true
				perStep = append(perStep, faultsOf(at, x, c)...)
			}
		}
	}
	for _, batch := range x.batches {
		if slices.ContainsFunc(batch, func(c *call) bool { return slices.Contains(calls, c) }) {
			perStep = append(perStep, p.orders(base, x, batch)...)
		}
	}
	p.all = append(p.all, perStep...)

	replayed := base.with("", Replayed)
	again := replayed
	replayed.interrupted, again.reenterAt = true, func(now time.Time) time.Time { return now }
	wave, clock = slices.Concat([]schedule{replayed, again}, perStep), clockMoves(base)
	wave[0].ownProcess = true
	// Extra replays try other random numbers and map orders. Each run draws new ones, so a longer workflow needs fewer.
	wave = append(wave, slices.Repeat([]schedule{replayed}, min(7, 35/max(len(x.calls), 1)))...)
	for _, schedules := range [][]schedule{wave, clock} {
		for i := range schedules {
			schedules[i].seed = p.seed()
		}
	}
	return wave, clock
}

func (p *planner) seed() uint64 { return p.random.Uint64N(1000) }

func faultsOf(base schedule, x *execution, c *call) (faults []schedule) {
	name := x.nameOf(c)
	word := lab.Word(name)
	if !c.isWait {
		faults = []schedule{base.with(name, FailOnce, "fail "+word+" 1"), base.with(name, FailAlways, "fail "+word)}
		faults[1].interrupted = x.isShort() // to see the warnings on the path that the failure leads to
		if slices.ContainsFunc(x.effects, func(e effect) bool { return keyOf(e.Event) == c.key && e.Value != "" }) {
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
		s.interrupted = x.isShort()
		faults = append(faults, s)
	}
	return faults
}

// orders returns schedules that finish parallel steps in different orders: sorted, reversed, and a few random ones.
func (p *planner) orders(base schedule, x *execution, batch []*call) (schedules []schedule) {
	const most = 6
	var names []string
	for _, c := range batch {
		if !c.isWait {
			names = append(names, x.nameOf(c))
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
// just before and after the end of a month and of a year.
func clockMoves(base schedule) (moves []schedule) {
	add := func(at func(now time.Time) time.Time) {
		s := base.with("", MovedClock)
		s.reenterAt = at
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

// explorations look for steps that no single fault reaches, by starting at other times or by sending no events.
func explorations() []schedule {
	wave := []schedule{{fault: EventNever, otherEvents: EventNever}}
	for _, move := range clockMoves(schedule{}) {
		wave = append(wave, schedule{fault: MovedClock, armed: []lab.Action{advance(move.reenterAt(lab.SimulationStart).Sub(lab.SimulationStart))}})
	}
	return wave
}

// deploys kill the old code at every point, and continue with the new code.
func deploys(old *execution) (wave []schedule) {
	base := schedule{old: true, deploy: true}
	for _, word := range []string{"after", "before", "between"} {
		for _, c := range old.calls {
			wave = append(wave, base.with(old.nameOf(c), Deployed, fmt.Sprint("crash ", word, " ", lab.Word(old.nameOf(c)))))
		}
	}
	return wave
}

// combinations returns random combinations of two or three single faults.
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

// isShort reports whether replaying at every step is cheap. The cost is quadratic in the number of steps.
func (x *execution) isShort() bool { return len(x.calls) <= 20 }
