package api

import (
	"cmp"

	"github.com/isrsim/isrsim/internal/lab/traffic"

	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/names"
)

// FlowRequest asks for steady traffic.
type FlowRequest struct {
	Pattern string            `json:"pattern" enum:"pair,all-to-all,random,many-to-one"`
	Hosts   []string          `json:"hosts,omitempty" doc:"Names or ranges such as h[1-16]; all hosts if left out"`
	Params  map[string]string `json:"params,omitempty" maxProperties:"32" doc:"rate (Gb/s for each sender, or max), size, pkey, for, draw. Each value is a string"`
}

// StartFlow starts traffic between hosts.
var StartFlow = action("/v1/traffic", "Start a flow of traffic", inWorld(func(s *Server, in FlowRequest) (lab.FlowStatus, error) {
	hosts, err := names.ExpandAll(in.Hosts)
	if err != nil {
		return lab.FlowStatus{}, invalid(err)
	}
	status, err := s.Lab.StartFlow(lab.FlowSpec{Pattern: in.Pattern, Hosts: hosts, Params: in.Params})
	return status, settingRefusal(err)
}))

// Flows lists the running flows.
var Flows = view("/v1/traffic", "List the flows of traffic", inWorld(func(s *Server, _ None) ([]lab.FlowStatus, error) {
	return s.Lab.Flows(), nil
}))

// StopFlows stops traffic.
var StopFlows = action("/v1/traffic/stop", "Stop flows of traffic", inWorld(func(s *Server, in Selection) ([]lab.FlowStatus, error) {
	return endSelected(in, s.Lab.StopFlow, s.Lab.StopFlows)
}))

// ReachRequest narrows a reachability check.
type ReachRequest struct {
	From string `query:"from" doc:"Senders or ranges of them, separated by commas; all hosts if left out"`
	To   string `query:"to" doc:"Receivers, likewise"`
	PKey string `query:"pkey" doc:"The partition; the default one if left out"`
}

// Reach follows data packets through the chips' tables.
var Reach = view("/v1/reach", "Say which hosts cannot reach which", inWorld(func(s *Server, in ReachRequest) (lab.Reachability, error) {
	from, fromErr := names.ExpandAll(names.SplitList(in.From))
	to, toErr := names.ExpandAll(names.SplitList(in.To))
	partition, keyErr := traffic.ParsePartition(cmp.Or(in.PKey, "0xffff"))
	if err := cmp.Or(fromErr, toErr, keyErr); err != nil {
		return lab.Reachability{}, invalid(err)
	}
	return s.Lab.Reach(from, to, partition)
}))
