package web

import (
	"path"
	"slices"
	"strings"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/lab"
)

type search struct {
	Name    string `query:"name" maxLength:"256"`
	Chassis string `query:"chassis" maxLength:"256" doc:"The one on show, which decides a name that several chassis have"`
}

// finding is what a name stands for, and where the page has it.
type finding struct {
	Name    string           `json:"name"`
	Subject string           `json:"subject" doc:"What is described and worked on: for a fan, chip, button, sensor or LED, the part or port that it is on"`
	Kind    chassis.ItemKind `json:"kind" enum:"chassis,host,part,port,chip-port,jack" doc:"The subject's"`
	Chassis string           `json:"chassis,omitempty" doc:"The one that it is in, or that a host is cabled to"`
	Drawn   string           `json:"drawn,omitempty" doc:"What stands for it in the drawing of that chassis"`
	Ports   []string         `json:"ports,omitempty" doc:"A host's"`
}

func (p *Panel) find(in search, _ bool) (finding, error) {
	target, err := p.Lab.Resolve(in.Name)
	if err == nil {
		return p.place(target), nil
	}
	full := p.Lab.FullNames(in.Name)
	if len(full) != 1 {
		full = p.Lab.FullNames(in.Chassis + "/" + in.Name)
	}
	for _, name := range full {
		if found, exists := p.findInChassis(name); exists {
			return found, nil
		}
	}
	return finding{}, err
}

// findInChassis also knows sensors and LEDs, which alarms and events name.
func (p *Panel) findInChassis(name string) (_ finding, exists bool) {
	if target, err := p.Lab.Resolve(name); err == nil {
		return p.place(target), true
	}
	first, _, _ := strings.Cut(name, "/")
	c, err := p.Lab.Chassis(first)
	if err != nil {
		return finding{}, false
	}
	var indicators []string
	for _, sensor := range c.Sensors() {
		indicators = append(indicators, sensor.Name)
	}
	for _, led := range c.LEDs() {
		indicators = append(indicators, led.Name)
	}
	index := slices.IndexFunc(indicators, func(own string) bool { return strings.EqualFold(own, name) })
	if index < 0 {
		return finding{}, false
	}
	// This ends at the chassis at the latest.
	for owner := path.Dir(name); ; owner = path.Dir(owner) {
		if target, err := p.Lab.Resolve(owner); err == nil {
			found := p.place(target)
			found.Name = indicators[index]
			return found, true
		}
	}
}

func (p *Panel) place(target lab.Target) finding {
	found := finding{Name: target.Name, Subject: target.Name, Kind: target.Kind, Drawn: target.Name}
	if target.Host != nil {
		return p.placeHost(target, found)
	}
	found.Chassis = target.Chassis.Name()
	if target.Kind == chassis.ChipItem || target.Kind == chassis.PinItem {
		found.Drawn = target.Slot.Name()
	}
	if target.Kind == chassis.ChipItem || target.Kind == chassis.FanItem || target.Kind == chassis.ButtonItem {
		found.Subject, found.Kind = target.Slot.Name(), chassis.PartItem
	}
	return found
}

// placeHost marks a blade's bay, or else the switch's end of the cable.
func (p *Panel) placeHost(target lab.Target, found finding) finding {
	found.Drawn = ""
	if bay := target.Host.Bay(); bay != nil {
		found.Chassis, found.Drawn = bay.Chassis().Name(), bay.Name()
	}
	for port := range target.Host.Chip().Node().Ports {
		socket := lab.Socket{Host: target.Host, Label: int(port.Number())}
		found.Ports = append(found.Ports, socket.Name())
		cable := p.Lab.CableAt(socket)
		if cable == nil || found.Drawn != "" || target.Port != nil && target.Port != port {
			continue
		}
		if far := cable.Far(socket); far.Slot != nil {
			found.Chassis, found.Drawn = far.Slot.Chassis().Name(), far.Name()
		}
	}
	return found
}
