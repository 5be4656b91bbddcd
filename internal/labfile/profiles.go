package labfile

import (
	"fmt"

	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/text"
	"github.com/isrsim/isrsim/internal/yamlfile"
)

// LoadProfiles returns the built-in models and those of the user's files, and the files' text.
func LoadProfiles(files *text.Files, paths []string) (catalog *hwprofiles.Catalog, texts [][]byte, err error) {
	catalog = hwprofiles.Builtin()
	for _, path := range paths {
		content, err := yamlfile.ReadFrom(files, path)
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
