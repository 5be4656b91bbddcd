// Package card has the part of each firmware that a chassis is built with: accounts, factory settings and boot text.
// It is apart from package firmware because the lab builds chassis, and the commands and MIBs lie above the lab.
package card

import (
	"cmp"
	"fmt"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/base/suggest"
)

// All lists every firmware.
var All = []*chassis.Firmware{Voltaire, OnboardAdministrator}

// For returns the firmware that a model's management cards name in their profiles.
// Without a name it is Voltaire's, since stored profiles were written when there was no other.
func For(catalog *hwprofiles.Catalog, model *hwprofiles.Chassis) (*chassis.Firmware, error) {
	var found *chassis.Firmware
	for _, group := range model.SlotGroups {
		if group.Kind != hwprofiles.Management {
			continue
		}
		for _, accepted := range group.Accepts {
			board, err := catalog.Board(accepted)
			if err != nil {
				return nil, err
			}
			firmware, err := named(cmp.Or(board.Firmware, Voltaire.Name))
			if err != nil {
				return nil, fmt.Errorf("%s: %w", board.Model, err)
			}
			if found != nil && firmware != found {
				return nil, fmt.Errorf("the management cards of %s must run one firmware, not %s and %s", model.Model, found.Name, firmware.Name)
			}
			found = firmware
		}
	}
	return cmp.Or(found, Voltaire), nil
}

func named(name string) (*chassis.Firmware, error) {
	var names []string
	for _, firmware := range All {
		if firmware.Name == name {
			return firmware, nil
		}
		names = append(names, firmware.Name)
	}
	return nil, fmt.Errorf("there is no firmware %.40q; use %s", name, suggest.Or(names))
}
