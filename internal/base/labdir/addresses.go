package labdir

import (
	"maps"
	"os"
	"slices"
	"strings"
)

// addressesName is a file of NAME=VALUE lines, which each start of a lab writes anew.
const addressesName = "addresses"

// SetAddresses stores where the lab listens, as variables for programs' environments.
func (d Dir) SetAddresses(variables map[string]string) error {
	var lines strings.Builder
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		lines.WriteString(name + "=" + variables[name] + "\n")
	}
	return os.WriteFile(d.Path(addressesName), []byte(lines.String()), 0o600)
}

// Addresses returns what the running lab has stored with SetAddresses. A caller who may not read them gets none.
func (d Dir) Addresses() map[string]string {
	content, _ := os.ReadFile(d.Path(addressesName))
	variables := map[string]string{}
	for line := range strings.FieldsSeq(string(content)) {
		name, value, _ := strings.Cut(line, "=")
		variables[name] = value
	}
	return variables
}
