package api

import (
	"strings"

	"github.com/isrsim/isrsim/boards"
	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/sensors"
)

// LookRequest names what to look at.
type LookRequest struct {
	Target string `query:"target" maxLength:"256" doc:"A chassis, part, port or host; the first chassis if left out"`
}

func (s *Server) lookAt(name string) (lab.Target, error) {
	if name == "" && len(s.Lab.AllChassis()) > 0 {
		name = s.Lab.AllChassis()[0].Name()
	}
	return s.Lab.Resolve(name, lab.ChassisItem, chassis.PartItem, chassis.SocketItem, lab.HostItem)
}

// LEDs returns indicators by their full names.
var LEDs = view("/v1/leds", "Look at the LEDs", inWorld(func(s *Server, in LookRequest) (map[string]boards.LED, error) {
	target, err := s.lookAt(in.Target)
	if err != nil {
		return nil, err
	}
	var leds []boards.LED
	if target.Host != nil {
		leds = target.Host.LEDs()
	} else {
		leds = target.Chassis.LEDs()
	}
	named := map[string]boards.LED{}
	for _, led := range leds {
		if strings.HasPrefix(led.Name, target.Name+"/") {
			named[led.Name] = led
		}
	}
	return named, nil
}))

// Sensors returns readings by their sensors' full names.
var Sensors = view("/v1/sensors", "Read the temperatures, fans and power", inWorld(func(s *Server, in LookRequest) (map[string]sensors.Reading, error) {
	target, err := s.lookAt(in.Target)
	named := map[string]sensors.Reading{}
	if target.Chassis != nil {
		for _, sensor := range target.Chassis.Sensors() {
			if strings.HasPrefix(sensor.Name, target.Name+"/") {
				named[sensor.Name] = sensor.Reading
			}
		}
	}
	return named, err
}))

// NamesRequest asks for the names that a shell could complete to.
type NamesRequest struct {
	Kinds  string `query:"kinds" doc:"Comma-separated: chassis, host, part, port, chip, chip-port, fan, button; all if left out"`
	Prefix string `query:"prefix" maxLength:"256"`
}

const mostNames = 2000

// Names lists the things that can be acted on.
var Names = view("/v1/names", "List up to 2,000 names of parts, ports, buttons and hosts", inWorld(func(s *Server, in NamesRequest) ([]string, error) {
	var kinds []chassis.ItemKind
	for kind := range strings.FieldsFuncSeq(in.Kinds, func(r rune) bool { return r == ',' }) {
		kinds = append(kinds, chassis.ItemKind(kind))
	}
	names, prefix := []string{}, strings.ToLower(in.Prefix)
	for target := range s.Lab.Targets(kinds...) {
		if strings.HasPrefix(strings.ToLower(target.Name), prefix) {
			if names = append(names, target.Name); len(names) == mostNames {
				break
			}
		}
	}
	return names, nil
}))
