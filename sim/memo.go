package sim

import "reentry/sim/memo"

// These types are defined in package [reentry/sim/memo], which documents their fields.
type (
	Key          = memo.Key          // identifies a step
	Record       = memo.Record       // the saved state of a step
	Memo         = memo.Memo         // stores a Record for each Key
	MapMemo      = memo.MapMemo      // a Memo in memory
	Signal       = memo.Signal       // an outside event, for [Wait]
	World        = memo.World        // the input, the cancellation and the ledger of effects
	Entry        = memo.Entry        // an [Effect] in the ledger
	WaitingError = memo.WaitingError // the workflow is waiting for a time or an event
)
