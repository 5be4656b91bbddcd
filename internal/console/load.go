package console

import (
	"fmt"

	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/app"
	"github.com/isrsim/isrsim/internal/labfile"
	"github.com/isrsim/isrsim/internal/text"
	"github.com/isrsim/isrsim/internal/yamlfile"
)

// loader fills in which lab the options are for.
type loader func(*app.Options) error

// labNamed loads a preset, a lab file or a fabric dump; for "", the default preset.
func (e *env) labNamed(name string) loader {
	return func(options *app.Options) (err error) {
		options.Spec, err = labfile.Open(options.Lab.Catalog, name)
		for _, warning := range options.Spec.Warnings {
			fmt.Fprintln(e.Err, "warning:", text.Printable(warning))
		}
		return err
	}
}

// withProfiles loads the lab, which may use the models of some profile files.
func (load loader) withProfiles(paths []string, options *app.Options) error {
	catalog, texts, err := loadProfiles(paths)
	if err != nil {
		return err
	}
	options.Lab.Catalog = catalog
	err = load(options)
	options.Spec.Profiles = append(texts, options.Spec.Profiles...)
	return err
}

// loadProfiles returns the built-in models and those of the user's files, and the files' text.
func loadProfiles(paths []string) (catalog *hwprofiles.Catalog, texts [][]byte, err error) {
	catalog = hwprofiles.Builtin()
	for _, path := range paths {
		content, err := yamlfile.Read(path)
		if err != nil {
			return nil, nil, fmt.Errorf("--profile: %w", err)
		}
		if catalog, err = catalog.Load(path, content); err != nil {
			return nil, nil, err
		}
		texts = append(texts, content)
	}
	return catalog, texts, nil
}
