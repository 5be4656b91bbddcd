package cli

import (
	"encoding"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/ib/mad"
)

var descriptionParam = phrase("text", "Up to 64 bytes, in double quotes if it has spaces", 64)

// portSettingCommands change only the settings, and so also work for a draft.
func portSettingCommands() []command {
	// A place keeps its settings while its slot is empty, when portsParam would not find it.
	place := &param[string]{name: "port", help: "One port, such as line3/7; its slot may be empty", parse: func(sw *chassis.Chassis, word string) (string, error) {
		name := typed(sw, word)
		first, _, _ := strings.Cut(name, "/")
		if slot := sw.Slot(first); isDirector(sw) && slot == nil {
			return "", errors.New("there is no such slot")
		}
		return name, nil
	}}
	width, speed := textParam[mad.Width]("width", "The widest that it offers, such as 4X"), textParam[mad.Speed]("speed", "The fastest that it offers, such as SDR")
	return []command{
		{
			mode: privilegedMode, syntax: "port description set <ports> <text>", params: params{portsParam, descriptionParam}, added: true, drafting: allowed,
			help: "Say what ports lead to; SNMP gives it as ifAlias", do: setting(describePorts),
		},
		{
			mode: privilegedMode, syntax: "port description delete <ports>", params: params{portsParam}, added: true, drafting: allowed,
			help: "Remove the descriptions of ports", do: setting(describePorts),
		},
		{mode: topMode, syntax: "port description show", added: true, help: "List the ports that have a description", do: showDescriptions},
		{
			mode: privilegedMode, syntax: "port restore <port> [disabled] [width <width>] [speed <speed>] [description <text>]",
			params: params{place, width, speed, descriptionParam}, flags: map[string]string{"disabled": "Keep the port down"}, added: true, drafting: allowed,
			help: "Replace all settings of one port",
			do: setting(func(c *call, config *chassis.Config) {
				put((*map[string]chassis.PortSetting)(&config.Ports), place.of(c), chassis.PortSetting{Disabled: c.flag("disabled"), Width: width.of(c), Speed: speed.of(c)})
				put(&config.PortDescriptions, place.of(c), descriptionParam.of(c))
			}),
		},
	}
}

// textParam is a value that can read itself.
func textParam[T any, P interface {
	*T
	encoding.TextUnmarshaler
}](name, help string) *param[T] {
	return &param[T]{name: name, help: help, parse: func(_ *chassis.Chassis, word string) (value T, err error) {
		err = P(&value).UnmarshalText([]byte(word))
		return value, err
	}}
}

// put keeps a table of settings free of zero values.
func put[V comparable](table *map[string]V, name string, value V) {
	if value == *new(V) {
		delete(*table, name)
		return
	}
	if *table == nil {
		*table = map[string]V{}
	}
	(*table)[name] = value
}

func describePorts(c *call, config *chassis.Config) {
	for _, port := range portsParam.of(c) {
		put(&config.PortDescriptions, local(c.session.sw.chassis, port.Name), descriptionParam.of(c))
	}
}

func showDescriptions(c *call, sw *chassis.Chassis) error {
	descriptions, list := sw.Config().PortDescriptions, c.table("Port", "Description")
	for _, name := range slices.SortedFunc(maps.Keys(descriptions), text.CompareNames) {
		list.row(name, descriptions[name])
	}
	list.orElse("No port has a description.")
	return nil
}
