package api

import (
	"strings"

	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/mad"
)

// FlowRequest asks for steady traffic.
type FlowRequest struct {
	Pattern string            `json:"pattern" enum:"pair,all-to-all,random,many-to-one"`
	Hosts   []string          `json:"hosts,omitempty" doc:"All hosts if left out"`
	Params  map[string]string `json:"params,omitempty" maxProperties:"32" doc:"rate (Gb/s for each sender, or max), size, pkey, for, draw"`
}

// StartFlow starts traffic between hosts.
var StartFlow = action("/v1/traffic", "Start a flow of traffic", inWorld(func(s *Server, in FlowRequest) (lab.FlowStatus, error) {
	status, err := s.Lab.StartFlow(lab.FlowSpec{Pattern: in.Pattern, Hosts: in.Hosts, Params: in.Params})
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
	From string `query:"from" doc:"Senders, separated by commas; all hosts if left out"`
	To   string `query:"to" doc:"Receivers, likewise"`
	PKey string `query:"pkey" doc:"The partition; the default one if left out"`
}

// Reach follows data packets through the chips' tables.
var Reach = view("/v1/reach", "Say which hosts cannot reach which", inWorld(func(s *Server, in ReachRequest) (lab.Reachability, error) {
	var partition mad.PKey
	if in.PKey != "" {
		var err error
		if partition, err = lab.ParsePartition(in.PKey); err != nil {
			return lab.Reachability{}, invalid(err)
		}
	}
	return s.Lab.Reach(commaList(in.From), commaList(in.To), partition)
}))

func commaList(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return r == ',' })
}
