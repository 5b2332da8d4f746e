package compiled

import "reentry/sim"

var partTwoWorkflows = map[string]func(*sim.Context) error{}

var partTwoMains = map[string]func(){}
