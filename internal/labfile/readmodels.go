package labfile

import (
	"path/filepath"

	"go.yaml.in/yaml/v3"

	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/yamlfile"
)

const mostProfiles = 64

func (r *reader) readProfiles(profiles []profile) error {
	if len(profiles) > mostProfiles {
		return yamlfile.Errorf(profiles[mostProfiles].node.Line, "a lab can have at most %d profiles", mostProfiles)
	}
	for _, p := range profiles {
		name, text, err := r.profileText(p.node)
		if err == nil {
			r.catalog, err = r.catalog.Load(name, text)
		}
		if err != nil {
			return yamlfile.At(p.node.Line, err)
		}
		r.spec.Profiles = append(r.spec.Profiles, text)
	}
	return nil
}

func (r *reader) profileText(node *yaml.Node) (name string, text []byte, err error) {
	if node.Kind != yaml.ScalarNode {
		text, err = yaml.Marshal(node)
		return "profile", text, err
	}
	name = within(filepath.Dir(r.path), node.Value)
	text, err = readFile(name)
	return name, text, err
}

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

// admitModels adds to the catalog the plain switches and adapters that the file names.
func (r *reader) admitModels(f *file) (err error) {
	seen := map[string]bool{}
	admit := func(line int, model string) {
		if err == nil && !seen[model] {
			seen[model] = true
			r.catalog, err = lab.WithPlain(r.catalog, model)
			err = yamlfile.At(line, err)
		}
	}
	if tree := f.FatTree; tree != nil {
		admit(tree.Line, tree.SpineModel)
		admit(tree.Line, tree.LeafModel)
		admit(tree.Line, tree.Adapter)
	}
	for _, e := range f.Chassis {
		admit(e.Line, e.Value.Model)
	}
	for _, e := range f.Hosts {
		admit(e.Line, e.Value.Adapter)
	}
	return err
}
