package chassis

import (
	"cmp"
	"slices"

	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/sma"
)

// platform is the chassis as the firmware of a switch chip in a slot sees it.
type platform Slot

func (p *platform) Nameplate() sma.Nameplate {
	model, label := p.chassis.model, p.chassis.label
	return sma.Nameplate{Serial: p.chassis.serial, Part: cmp.Or(label.Part, model.Model), Product: cmp.Or(label.Product, model.Product)}
}

func (p *platform) Temperature() (sma.Temperature, bool) {
	celsius, measured := p.part.Celsius()
	if !measured {
		return sma.Temperature{}, false
	}
	heat := p.part.Model.Heat
	return sma.Temperature{Now: celsius, Peak: p.part.PeakCelsius(), Warning: heat.WarningCelsius, Alarm: heat.AlarmCelsius}, true
}

func (p *platform) ResetPeak()             { p.part.ResetPeak() }
func (p *platform) IntakeCelsius() float64 { return p.chassis.ambient }
func (p *platform) FanDuty() float64       { return p.chassis.FanDuty() }

func (p *platform) FanRPMs() (rpms []float64) {
	for _, slot := range p.chassis.Slots(hwprofiles.FanUnit) {
		for index := range slot.fanPlaces {
			rpms = append(rpms, slot.fanRPM(index))
		}
	}
	return rpms
}

func (p *platform) Supplies() (all []sma.Supply) {
	for _, slot := range p.chassis.Slots(hwprofiles.PSU) {
		var supply sma.Supply
		if part := slot.Connected(); part != nil {
			supply = sma.Supply{
				Present: true, Delivers: slot.Working(), Watts: slot.Watts(),
				Serial: part.Serial, Part: cmp.Or(part.Model.Label.Part, part.Model.Model),
			}
		}
		all = append(all, supply)
	}
	return all
}

// ReportsInBand reports a 1U switch whose chip tells the vendor's tools of its fans and PSUs.
func (c *Chassis) ReportsInBand() bool {
	return slices.ContainsFunc(c.slots, func(slot *Slot) bool {
		return slot.spec.Kind == hwprofiles.Base && slot.part != nil && slot.part.Chips[0].HasRegisters()
	})
}
