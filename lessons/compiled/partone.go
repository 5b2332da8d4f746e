package compiled

import (
	"reentry/lessons/course/goexit"
	"reentry/lessons/course/iterator/pull"
	"reentry/lessons/course/iterator/stop"
	nocancel "reentry/lessons/course/no-cancel"
	"reentry/lessons/course/no-cancel/deadline"
	"reentry/lessons/course/no-cancel/polite"
	fallback "reentry/lessons/course/panic"
	"reentry/lessons/course/parallel"
	"reentry/lessons/course/park"
	"reentry/lessons/course/park/deadlock"
	"reentry/lessons/course/park/side"
	"reentry/lessons/course/park/timer"
	"reentry/lessons/course/references"
	"reentry/lessons/course/references/chart"
	"reentry/lessons/course/references/lock"
	"reentry/lessons/course/replay"
	"reentry/lessons/course/replay/long"
	"reentry/lessons/course/settle"
	"reentry/lessons/course/settle/stuck"
	"reentry/sim"
)

var partOneWorkflows = map[string]func(*sim.Context) error{
	"no-cancel/deadline/workflow.go": deadline.Workflow,
	"panic/workflow.go":              fallback.Workflow,
	"park/workflow.go":               park.Workflow,
	"replay/workflow.go":             replay.Workflow,
	"replay/long/workflow.go":        long.Workflow,
	"settle/workflow.go":             settle.Workflow,
	"settle/stuck/workflow.go":       stuck.Workflow,
	"parallel/workflow.go":           parallel.Workflow,
	"references/lock/workflow.go":    lock.Workflow,
	"goexit/workflow.go":             goexit.Workflow,
}

var partOneMains = map[string]func(){
	"no-cancel/invoices.go":        nocancel.Main,
	"no-cancel/polite/invoices.go": polite.Main,
	"iterator/pull/pull.go":        pull.Main,
	"iterator/stop/stop.go":        stop.Main,
	"park/deadlock/park.go":        deadlock.Main,
	"park/side/park.go":            side.Main,
	"park/timer/park.go":           timer.Main,
	"references/cleanup.go":        references.Main,
	"references/chart/measure.go":  chart.Main,
}
