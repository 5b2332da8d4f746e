package timeline

import "reentry/tracer"

// A Queue is one of the two in JavaScript's event loop.
type Queue int

// The queues.
const (
	Microtasks Queue = iota
	Timers
)

// stretch is how many tasks a search can pass over at once.
const stretch = 64

type queue struct {
	queued moments
	ends   []int32 // when each of those left the queue, or never
	left   moments
	latest []int32 // the last end in each stretch
}

type taskRef struct {
	queue *queue
	place int
}

type taskIndexer struct {
	t       *Timeline
	waiting map[int]taskRef
}

func (x *taskIndexer) note(at int32, e *tracer.Event) {
	switch e.Kind {
	case tracer.TaskQueued:
		q := &x.t.queues[Microtasks]
		if e.State == tracer.StateTimer {
			q = &x.t.queues[Timers]
		}
		x.leave(at, e.Count)
		x.waiting[e.Count] = taskRef{q, len(q.queued)}
		q.queued, q.ends = append(q.queued, at), append(q.ends, never)
	case tracer.TaskRun, tracer.TaskDrop:
		x.leave(at, e.Count)
	case tracer.Exit, tracer.Crash:
		for number := range x.waiting {
			x.leave(at, number)
		}
	}
}

func (x *taskIndexer) leave(at int32, number int) {
	if task, waits := x.waiting[number]; waits {
		task.queue.ends[task.place] = at
		task.queue.left = append(task.queue.left, at)
		delete(x.waiting, number)
	}
}

func (x *taskIndexer) finish() {
	for i := range x.t.queues {
		q := &x.t.queues[i]
		q.latest = make([]int32, len(q.ends)/stretch+1)
		for place, end := range q.ends {
			q.latest[place/stretch] = max(q.latest[place/stretch], end)
		}
	}
}

// Waiting counts the tasks in a queue, and returns the oldest few of them.
func (s State) Waiting(which Queue, few int) (count int, oldest []Occurrence) {
	q := &s.t.queues[which]
	queued := q.queued.upTo(s.Index)
	count = queued - q.left.upTo(s.Index)
	for place := 0; place < queued && len(oldest) < min(few, count); place++ {
		if place%stretch == 0 && int(q.latest[place/stretch]) <= s.Index {
			place += stretch - 1
		} else if int(q.ends[place]) > s.Index {
			oldest = append(oldest, s.t.occurrence(q.queued[place]))
		}
	}
	return count, oldest
}
