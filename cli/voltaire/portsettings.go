package voltaire

import (
	"encoding"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/cli"
	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/ib/mad"
)

var descriptionParam = cli.Phrase("text", "Up to 64 bytes, in double quotes if it has spaces", 64)

// portSettingCommands change only the settings, and so also work for a draft.
func portSettingCommands() []cli.Command {
	// A place keeps its settings while its slot is empty, when portsParam would not find it.
	place := &cli.Param[string]{Name: "port", Help: "One port, such as line3/7; its slot may be empty", Parse: func(sw *chassis.Chassis, word string) (string, error) {
		name := typed(sw, word)
		first, _, _ := strings.Cut(name, "/")
		if slot := sw.Slot(first); isDirector(sw) && slot == nil {
			return "", errors.New("there is no such slot")
		}
		return name, nil
	}}
	width, speed := textParam[mad.Width]("width", "The widest that it offers, such as 4X"), textParam[mad.Speed]("speed", "The fastest that it offers, such as SDR")
	return []cli.Command{
		{
			Mode: privilegedMode, Syntax: "port description set <ports> <text>", Params: cli.Params{portsParam, descriptionParam}, Drafting: cli.Allowed,
			Help: "Say what ports lead to; SNMP gives it as ifAlias", Do: cli.Setting(describePorts),
		},
		{
			Mode: privilegedMode, Syntax: "port description delete <ports>", Params: cli.Params{portsParam}, Drafting: cli.Allowed,
			Help: "Remove the descriptions of ports", Do: cli.Setting(describePorts),
		},
		{Mode: topMode, Syntax: "port description show", Help: "List the ports that have a description", Show: showDescriptions},
		{
			Mode: privilegedMode, Syntax: "port restore <port> [disabled] [width <width>] [speed <speed>] [description <text>]",
			Params: cli.Params{place, width, speed, descriptionParam}, Flags: map[string]string{"disabled": "Keep the port down"}, Drafting: cli.Allowed,
			Help: "Replace all settings of one port",
			Do: cli.Setting(func(c *cli.Call, config *chassis.Config) {
				put(&config.Ports, place.Of(c), chassis.PortSetting{Disabled: c.Flag("disabled"), Width: width.Of(c), Speed: speed.Of(c)})
				put(&config.PortDescriptions, place.Of(c), descriptionParam.Of(c))
			}),
		},
	}
}

// textParam is a value that can read itself.
func textParam[T any, P interface {
	*T
	encoding.TextUnmarshaler
}](name, help string) *cli.Param[T] {
	return &cli.Param[T]{Name: name, Help: help, Parse: func(_ *chassis.Chassis, word string) (value T, err error) {
		err = P(&value).UnmarshalText([]byte(word))
		return value, err
	}}
}

// put keeps a table of settings free of zero values.
func put[Table ~map[string]V, V comparable](table *Table, name string, value V) {
	if value == *new(V) {
		delete(*table, name)
		return
	}
	if *table == nil {
		*table = Table{}
	}
	(*table)[name] = value
}

func describePorts(c *cli.Call, config *chassis.Config) {
	for _, port := range portsParam.Of(c) {
		put(&config.PortDescriptions, local(c.Chassis(), port.Name), descriptionParam.Of(c))
	}
}

func showDescriptions(c *cli.Call, sw *chassis.Chassis) {
	descriptions, list := sw.Config().PortDescriptions, c.Table("Port", "Description")
	for _, name := range slices.SortedFunc(maps.Keys(descriptions), text.CompareNames) {
		list.Row(name, descriptions[name])
	}
	list.OrElse("No port has a description.")
}
