package labfile

import (
	"cmp"
	"path/filepath"

	"go.yaml.in/yaml/v3"

	"github.com/isrsim/isrsim/internal/base/yamlfile"
	"github.com/isrsim/isrsim/internal/lab/spec"
)

const maxProfiles = 64

func (r *reader) readProfiles(profiles []profile) error {
	if len(profiles) > maxProfiles {
		return yamlfile.Errorf(profiles[maxProfiles].node.Line, "a lab can have at most %d profiles", maxProfiles)
	}
	for _, p := range profiles {
		name, text, err := r.profileText(p.node)
		if err != nil {
			return yamlfile.At(p.node.Line, err)
		}
		extended, err := r.catalog.Load(name, text)
		if err != nil && p.node.Kind != yaml.ScalarNode {
			err = cmp.Or(r.catalog.Check(p.node), err)
		}
		if err != nil {
			return yamlfile.At(p.node.Line, err)
		}
		r.catalog, r.spec.Profiles = extended, append(r.spec.Profiles, text)
	}
	return nil
}

func (r *reader) profileText(node *yaml.Node) (name string, text []byte, err error) {
	if node.Kind != yaml.ScalarNode {
		text, err = yaml.Marshal(node)
		return "profile", text, err
	}
	name = within(filepath.Dir(r.path), node.Value)
	text, err = readFile(r.files, name)
	return name, text, err
}

// admitModels adds to the catalog the plain switches and adapters that the file names.
func (r *reader) admitModels(f *file) (err error) {
	seen := map[string]bool{}
	admit := func(line int, model string) {
		if err == nil && !seen[model] {
			seen[model] = true
			r.catalog, err = spec.WithPlain(r.catalog, model)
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
