package compiled

import (
	"reentry/lessons/course/determinism/account"
	"reentry/lessons/course/determinism/booking"
	mended "reentry/lessons/course/determinism/mended"
	outer "reentry/lessons/course/determinism/outer"
	"reentry/lessons/course/determinism/payroll"
	sorted "reentry/lessons/course/determinism/sorted"
	keyed "reentry/lessons/course/durable/keyed"
	"reentry/lessons/course/durable/order"
	declined "reentry/lessons/course/failures/declined"
	"reentry/lessons/course/failures/quote"
	"reentry/lessons/course/failures/trip"
	clock "reentry/lessons/course/ids/clock"
	inserted "reentry/lessons/course/ids/inserted"
	loop "reentry/lessons/course/ids/loop"
	nested "reentry/lessons/course/ids/nested"
	renamed "reentry/lessons/course/ids/renamed"
	original "reentry/lessons/course/ids/v1"
	"reentry/lessons/course/sdks/report"
	"reentry/lessons/course/waiting/refund"
	"reentry/lessons/course/waiting/trial"
	"reentry/sim"
)

var partTwoWorkflows = map[string]func(*sim.Context) error{
	"durable/keyed/order.go":         keyed.Workflow,
	"durable/order/order.go":         order.Workflow,
	"determinism/account/account.go": account.Workflow,
	"determinism/booking/booking.go": booking.Workflow,
	"determinism/mended/booking.go":  mended.Workflow,
	"determinism/outer/checkout.go":  outer.Workflow,
	"determinism/payroll/payroll.go": payroll.Workflow,
	"determinism/sorted/payroll.go":  sorted.Workflow,
	"ids/clock/shipping.go":          clock.Workflow,
	"ids/inserted/order.go":          inserted.Workflow,
	"ids/loop/shipping.go":           loop.Workflow,
	"ids/nested/shipping.go":         nested.Workflow,
	"ids/renamed/order.go":           renamed.Workflow,
	"ids/v1/order.go":                original.Workflow,
	"failures/declined/payment.go":   declined.Workflow,
	"failures/quote/quote.go":        quote.Workflow,
	"failures/trip/trip.go":          trip.Workflow,
	"waiting/refund/refund.go":       refund.Workflow,
	"waiting/trial/trial.go":         trial.Workflow,
	"sdks/report/report.go":          report.Workflow,
}

var partTwoMains = map[string]func(){}
