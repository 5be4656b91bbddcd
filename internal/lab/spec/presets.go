package spec

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/base/suggest"
)

// DefaultPreset is the lab that starts when none is named.
const DefaultPreset = "isr9288"

// Preset is a lab that needs no file.
type Preset struct {
	Name  string
	Title string
	Spec  func() (Lab, error)
}

// Presets returns one lab for each model of chassis in the catalog.
func Presets(catalog *hwprofiles.Catalog) []Preset {
	var presets []Preset
	for _, model := range catalog.AllChassis() {
		presets = append(presets, Preset{model.Model, model.Title, func() (Lab, error) { return fullChassis(catalog, model) }})
	}
	return append(presets, fabric721(catalog), bladeCluster())
}

// OfPreset returns the named preset's lab.
func OfPreset(catalog *hwprofiles.Catalog, name string) (Lab, error) {
	var names []string
	for _, preset := range Presets(catalog) {
		if strings.EqualFold(preset.Name, name) {
			return preset.Spec()
		}
		names = append(names, preset.Name)
	}
	return Lab{}, suggest.Unknown("preset", name, slices.Values(names))
}

// fullChassis is one chassis whose blades are hosts, with another host on each socket, in panel order.
func fullChassis(catalog *hwprofiles.Catalog, model *hwprofiles.Chassis) (Lab, error) {
	const name = "sw1"
	spec := Lab{Name: model.Model, Chassis: []Chassis{{Name: name, Model: model.Model}}}
	for _, slot := range model.Slots() {
		if slot.Kind == hwprofiles.Server {
			spec.Hosts = append(spec.Hosts, Host{Name: "h" + strconv.Itoa(len(spec.Hosts)+1), Bay: name + "/" + slot.Name})
		}
	}
	sockets, err := spec.Chassis[0].Sockets(catalog)
	if err != nil || model.Adapter == "" {
		return spec, err
	}
	for _, socket := range sockets {
		host := "h" + strconv.Itoa(len(spec.Hosts)+1)
		spec.Hosts = append(spec.Hosts, Host{Name: host, Adapter: model.Adapter})
		spec.Cables = append(spec.Cables, Cable{From: socket, To: host + "/1"})
	}
	return spec, nil
}

// bladeCluster has every uplink of four enclosures on a director, each enclosure on a line board of its own.
func bladeCluster() Preset {
	const name, enclosures, blades, uplinks = "blade-cluster", 4, 16, 8
	return Preset{Name: name, Title: "An ISR 9096 over four c7000 enclosures: 64 blades", Spec: func() (Lab, error) {
		spec := Lab{Name: name, Chassis: []Chassis{{Name: "sw1", Model: "isr9096-ddr"}}}
		for number := 1; number <= enclosures; number++ {
			enclosure := "enc" + strconv.Itoa(number)
			spec.Chassis = append(spec.Chassis, Chassis{Name: enclosure, Model: "c7000-ddr"})
			for bay := 1; bay <= blades; bay++ {
				spec.Hosts = append(spec.Hosts, Host{Name: "h" + strconv.Itoa(len(spec.Hosts)+1), Bay: enclosure + "/blade" + strconv.Itoa(bay)})
			}
			for port := 1; port <= uplinks; port++ {
				spec.Cables = append(spec.Cables, Cable{From: fmt.Sprintf("sw1/line%d/%d", number, port), To: fmt.Sprintf("%s/module/%d", enclosure, port)})
			}
		}
		return spec, nil
	}}
}
