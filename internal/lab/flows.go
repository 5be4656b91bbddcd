package lab

import (
	"slices"

	"github.com/isrsim/isrsim/internal/ib/names"
	"github.com/isrsim/isrsim/internal/lab/param"
)

// StartFlow starts steady traffic among hosts.
type StartFlow struct {
	Pattern string       `json:"pattern" enum:"pair,all-to-all,random,many-to-one"`
	Hosts   []string     `json:"hosts,omitempty" doc:"Names, GUIDs, LIDs or ranges such as h[1-16]; all hosts if left out"`
	Params  param.Values `json:"params,omitempty" maxProperties:"32" doc:"rate (Gb/s for each sender, or max), size, pkey, for, draw. Each value is a string or a number"`
}

var _ = define[StartFlow](Verb{Name: "traffic start", Summary: "Start a flow", Role: Trainee})

func (a StartFlow) apply(l *Lab) (Result, error) {
	hosts, err := names.ExpandAll(a.Hosts)
	if err != nil {
		return Result{}, InvalidError{err}
	}
	flow, err := l.StartFlow(FlowSpec{Pattern: a.Pattern, Hosts: hosts, Params: a.Params})
	if err != nil {
		return Result{}, err
	}
	return Result{Flows: []FlowStatus{flow}}, nil
}

func (a StartFlow) command() []string {
	return slices.Concat([]string{"traffic", "start", a.Pattern}, a.Hosts, a.Params.Words())
}

// StopFlows stops traffic.
type StopFlows Selection

var _ = define[StopFlows](Verb{Name: "traffic stop", Summary: "Stop a flow", Role: Trainee})

func (a StopFlows) apply(l *Lab) (result Result, err error) {
	result.Flows, err = end(Selection(a), l.StopFlow, l.StopFlows)
	return result, err
}

func (a StopFlows) command() []string { return []string{"traffic", "stop", Selection(a).word()} }
