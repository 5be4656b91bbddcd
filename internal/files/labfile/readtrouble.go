package labfile

import (
	"github.com/isrsim/isrsim/internal/base/yamlfile"
	"github.com/isrsim/isrsim/internal/lab"
)

func (r *reader) readTrouble(f *file) error {
	for _, item := range f.Faults {
		err := r.each(item.Target, func(target string) error {
			r.spec.Faults = append(r.spec.Faults, lab.FaultSpec{Line: item.Line, Kind: item.Kind, Target: target, Params: item.Params})
			return nil
		})
		if err != nil {
			return yamlfile.At(item.Line, err)
		}
	}
	for _, item := range f.Traffic {
		flow := lab.FlowSpec{Line: item.Line, Pattern: item.Pattern, Params: item.Params}
		for _, pattern := range item.Hosts {
			names, err := r.expand(pattern)
			if err != nil {
				return yamlfile.At(item.Line, err)
			}
			flow.Hosts = append(flow.Hosts, names...)
		}
		r.spec.Traffic = append(r.spec.Traffic, flow)
	}
	return nil
}
