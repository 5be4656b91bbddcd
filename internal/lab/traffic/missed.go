package traffic

import "context"

// Missed counts for each of the room's hosts, in order, the hosts with an Active port whose packets do not reach it
// in the default partition. It is 0 for a host that has no Active port itself.
func (t *Traffic) Missed() []int {
	check, _ := t.PlanReach(nil, nil, 0) // only a name can be refused
	check.breaks.room = 0
	_ = check.Run(context.Background()) // only the context can fail it
	missed := make([]int, len(check.receivers))
	for index, to := range check.receivers {
		missed[index] = to.missed
	}
	return missed
}
