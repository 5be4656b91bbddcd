package labfile

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/base/yamlfile"
	"github.com/isrsim/isrsim/internal/lab"
	labspec "github.com/isrsim/isrsim/internal/lab/spec"
)

// Profiles are the built-in models and those of the user's files.
type Profiles struct {
	Catalog *hwprofiles.Catalog
	// texts are the files', which a saved lab includes.
	texts [][]byte
}

// LoadProfiles reads the user's files.
func LoadProfiles(files *text.Files, paths []string) (Profiles, error) {
	builtin := hwprofiles.BuiltinText()
	if files != nil && files.Closed {
		builtin = hwprofiles.EarlyText() // for a recording that carries none
	}
	p := Profiles{Catalog: hwprofiles.BuiltinWith(files.Carry("profiles", builtin))}
	for _, path := range paths {
		content, err := yamlfile.ReadFrom(files, path)
		if err != nil {
			return Profiles{}, fmt.Errorf("--profile: %w", err)
		}
		p.Catalog, err = p.Catalog.Load(path, content)
		if err != nil {
			return Profiles{}, err
		}
		p.texts = append(p.texts, content)
	}
	return p, nil
}

// Open is the package's Open for a lab that has these models, and carries them with it. It reads every file through files.
func (p Profiles) Open(files *text.Files, argument string) (lab.Spec, error) {
	spec, err := p.opener(files).open(cmp.Or(argument, labspec.DefaultPreset), "")
	return p.addTo(spec), err
}

// OpenKeepingNames is Open for a stored file that goes by the names which a dump's switches had in the first releases.
func (p Profiles) OpenKeepingNames(files *text.Files, argument string) (lab.Spec, error) {
	spec, err := p.Open(files, argument)
	if err != nil || !spec.Regrouped {
		return spec, err
	}
	p.Catalog = p.Catalog.Early()
	spec, err = p.Open(files, argument)
	spec.Warnings = append(spec.Warnings, argument+" has directors or managed switches that stay plain chips here; "+
		"a lab file with that base and \"regroup: true\" makes them whole, and gives switches other names")
	return spec, err
}

// Parse is the same for the package's Parse.
func (p Profiles) Parse(files *text.Files, path string, data []byte) (lab.Spec, error) {
	spec, err := p.opener(files).parse(path, data)
	return p.addTo(spec), err
}

func (p Profiles) opener(files *text.Files) opener {
	return opener{files: files, catalog: cmp.Or(p.Catalog, hwprofiles.Builtin())}
}

func (p Profiles) addTo(spec lab.Spec) lab.Spec {
	spec.Catalog, spec.Profiles = cmp.Or(spec.Catalog, p.Catalog), slices.Concat(p.texts, spec.Profiles)
	return spec
}
