package api

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/isrsim/isrsim/boards"
	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/base/suggest"
	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/ib/names"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/sensors"
)

type LookRequest struct {
	Target string `query:"target" maxLength:"256" doc:"A chassis, part, port or host, or a single LED or sensor; the first chassis if left out"`
}

// lookAt returns those of the LEDs or readings of chassis and hosts that a name or a range covers.
func lookAt[T any](s *Server, pattern, what string, list func(lab.Target) map[string]T) (map[string]T, error) {
	// The names of a range mostly follow one another within one chassis, which is then listed once.
	var owner string
	var listed map[string]T
	listOnce := func(next lab.Target) map[string]T {
		if next.Name != owner {
			owner, listed = next.Name, list(next)
		}
		return listed
	}
	named, others, err := eachOf(pattern, func(name string) (map[string]T, error) { return lookAtOne(s, name, what, listOnce) })
	for _, other := range others {
		maps.Copy(named, other)
	}
	return named, err
}

func lookAtOne[T any](s *Server, name, what string, list func(lab.Target) map[string]T) (map[string]T, error) {
	if name == "" && len(s.Lab.AllChassis()) > 0 {
		name = s.Lab.AllChassis()[0].Name()
	}
	target, wrongName := s.Lab.Resolve(name, lab.ChassisItem, chassis.PartItem, chassis.SocketItem, lab.HostItem)
	if wrongName == nil {
		name = target.Name
	} else if full := s.Lab.FullNames(name); len(full) == 1 {
		name = full[0]
	}
	first, _, _ := strings.Cut(name, "/")
	owner, err := s.Lab.Resolve(first, lab.ChassisItem, lab.HostItem)
	if err != nil {
		return nil, cmp.Or(wrongName, err)
	}
	all, named := list(owner), map[string]T{}
	for own, value := range all {
		if text.Within(own, name) {
			named[own] = value
		}
	}
	if len(named) > 0 || wrongName == nil {
		return named, nil
	}
	if _, unknown := errors.AsType[*suggest.UnknownError](wrongName); unknown && strings.Count(name, "/") > 1 {
		wrongName = suggest.Unknown(what, name, slices.Values(slices.Sorted(maps.Keys(all))))
	}
	return nil, wrongName
}

// LEDs returns indicators by their full names.
var LEDs = view("/v1/leds", "Look at the LEDs", onModel(func(s *Server, in LookRequest) (map[string]boards.LED, error) {
	return lookAt(s, in.Target, "port or LED", func(owner lab.Target) map[string]boards.LED {
		var leds []boards.LED
		if owner.Host != nil {
			leds = owner.Host.LEDs()
		} else {
			leds = owner.Chassis.LEDs()
		}
		named := map[string]boards.LED{}
		for _, led := range leds {
			named[led.Name] = led
		}
		return named
	})
}))

// Sensors returns readings by their sensors' full names.
var Sensors = view("/v1/sensors", "Read the temperatures, fans and power", onModel(func(s *Server, in LookRequest) (map[string]sensors.Reading, error) {
	return lookAt(s, in.Target, "sensor", func(owner lab.Target) map[string]sensors.Reading {
		named := map[string]sensors.Reading{}
		if owner.Chassis != nil {
			for _, sensor := range owner.Chassis.Sensors() {
				named[sensor.Name] = sensor.Reading
			}
		}
		return named
	})
}))

// NamesRequest asks for the names that a shell could complete to.
type NamesRequest struct {
	Kinds  string `query:"kinds" doc:"Comma-separated: chassis, host, part, port, chip, chip-port, fan, button, jack; all if left out"`
	Prefix string `query:"prefix" maxLength:"256"`
}

const maxNames = 2000

var Names = view("/v1/names", "List up to 2,000 names of parts, ports, buttons and hosts", onModel(func(s *Server, in NamesRequest) ([]string, error) {
	var kinds []chassis.ItemKind
	for kind := range strings.FieldsFuncSeq(in.Kinds, func(r rune) bool { return r == ',' }) {
		kinds = append(kinds, chassis.ItemKind(kind))
	}
	names, prefix := []string{}, strings.ToLower(in.Prefix)
	for target := range s.Lab.Targets(kinds...) {
		if strings.HasPrefix(strings.ToLower(target.Name), prefix) {
			names = append(names, target.Name)
			if len(names) == maxNames {
				break
			}
		}
	}
	return names, nil
}))

// eachOf looks at what each name of a range stands for. A single name, or none, is a range of one.
func eachOf[T any](pattern string, look func(name string) (T, error)) (first T, others []T, err error) {
	all := []string{pattern}
	if pattern != "" {
		all, err = names.Expand(pattern)
		if err != nil {
			return first, nil, huma.Error404NotFound(fmt.Sprintf("there is nothing called %.80q, and it is no range: %v", pattern, err))
		}
	}
	found := make([]T, len(all))
	for index, name := range all {
		found[index], err = look(name)
		if err != nil {
			return first, nil, err
		}
	}
	return found[0], found[1:], nil
}
