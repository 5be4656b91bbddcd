package api

import (
	"cmp"
	"context"

	"github.com/isrsim/isrsim/internal/ib/names"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/traffic"
	"github.com/isrsim/isrsim/internal/sim/loop"
)

var StartFlow = action("/v1/traffic", "Start a flow of traffic", func(ctx context.Context, s *Server, in lab.StartFlow) (lab.FlowStatus, error) {
	result, err := s.Do(ctx, in)
	if err != nil {
		return lab.FlowStatus{}, err
	}
	return result.Flows[0], nil
})

var Flows = view("/v1/traffic", "List the flows of traffic", onModel(func(s *Server, _ None) ([]lab.FlowStatus, error) {
	return s.Lab.Flows(), nil
}))

var StopFlows = action("/v1/traffic/stop", "Stop flows of traffic", func(ctx context.Context, s *Server, in lab.Selection) ([]lab.FlowStatus, error) {
	result, err := s.Do(ctx, lab.StopFlows(in))
	return append([]lab.FlowStatus{}, result.Flows...), err
})

type ReachRequest struct {
	From string `query:"from" doc:"Senders or ranges of them, separated by commas; all hosts if left out"`
	To   string `query:"to" doc:"Receivers, likewise"`
	PKey string `query:"pkey" doc:"The partition; the default one if left out"`
}

// Reach follows data packets through a snapshot of the chips' tables, while the lab goes on.
var Reach = view("/v1/reach", "Say which hosts cannot reach which", func(ctx context.Context, s *Server, in ReachRequest) (lab.Reachability, error) {
	from, fromErr := names.ExpandAll(names.SplitList(in.From))
	to, toErr := names.ExpandAll(names.SplitList(in.To))
	partition, keyErr := traffic.ParsePartition(cmp.Or(in.PKey, "0xffff"))
	if err := cmp.Or(fromErr, toErr, keyErr); err != nil {
		return lab.Reachability{}, Invalid(err)
	}
	check, err := loop.Get(s.Loop, func() (*traffic.ReachCheck, error) { return s.Lab.PlanReach(from, to, partition) })
	if err == nil {
		err = check.Run(ctx)
	}
	for named := false; err == nil && !named; {
		named, err = loop.Get(s.Loop, func() (bool, error) { return check.NamePlaces(), nil })
	}
	if err != nil {
		return lab.Reachability{}, err
	}
	return check.Result(), nil
})
