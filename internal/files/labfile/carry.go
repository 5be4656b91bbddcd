package labfile

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/lab"
	labspec "github.com/isrsim/isrsim/internal/lab/spec"
)

// wiring is what a preset is made of, as recordings carry it.
type wiring struct {
	Format int    `json:"format"`
	Name   string `json:"name"`
	// Chassis has a name and a model for each, Hosts a name, an adapter and a bay, and Cables two ends.
	Chassis [][2]string `json:"chassis"`
	Hosts   [][3]string `json:"hosts"`
	Cables  [][2]string `json:"cables"`
}

const wiringFormat = 1

func wiringOf(spec lab.Spec) []byte {
	w := wiring{Format: wiringFormat, Name: spec.Name}
	for _, c := range spec.Chassis {
		w.Chassis = append(w.Chassis, [2]string{c.Name, c.Model})
	}
	for _, host := range spec.Hosts {
		w.Hosts = append(w.Hosts, [3]string{host.Name, host.Adapter, host.Bay})
	}
	for _, cable := range spec.Cables {
		w.Cables = append(w.Cables, [2]string{cable.From, cable.To})
	}
	encoded, _ := json.Marshal(w) // it is plain data
	return encoded
}

// carriedPreset returns a preset and keeps its wiring among the files. Where they have
// one already, that counts: a later release may wire the preset otherwise, or lack it.
func carriedPreset(files *text.Files, catalog *hwprofiles.Catalog, name string) (lab.Spec, error) {
	spec, err := labspec.OfPreset(catalog, name)
	key := "preset/" + strings.ToLower(name)
	if files == nil || err != nil && files.Content[text.Builtin+key] == nil {
		return spec, err
	}
	present := wiringOf(spec)
	carried := files.Carry(key, present)
	if bytes.Equal(carried, present) {
		return spec, err
	}
	var w wiring
	if json.Unmarshal(carried, &w) != nil || w.Format != wiringFormat {
		return spec, fmt.Errorf("the preset %.80q is carried in a form that this release cannot read", name)
	}
	models := spec.Chassis
	spec.Name, spec.Chassis, spec.Hosts, spec.Cables = nameAfter(w.Name+".preset"), nil, nil, nil
	for _, c := range w.Chassis {
		kept := labspec.Chassis{Name: c[0], Model: c[1]}
		// What else the preset says of a chassis, such as which slots are empty, is the present release's.
		if index := slices.IndexFunc(models, func(now labspec.Chassis) bool { return now.Name == kept.Name && now.Model == kept.Model }); index >= 0 {
			kept = models[index]
		}
		spec.Chassis = append(spec.Chassis, kept)
	}
	for _, host := range w.Hosts {
		spec.Hosts = append(spec.Hosts, labspec.Host{Name: host[0], Adapter: host[1], Bay: host[2]})
	}
	for _, cable := range w.Cables {
		spec.Cables = append(spec.Cables, labspec.Cable{From: cable[0], To: cable[1]})
	}
	_, err = spec.CountChips(catalog)
	return spec, err
}
