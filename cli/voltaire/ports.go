package voltaire

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/cli"
	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/ib/mad"
)

// auto lifts a limit on width or speed.
const auto = "auto"

var (
	stateFilter = cli.Choice("state", "Only ports in this logical state", "down", "init", "armed", "active")
	speedParam  = cli.Choice("speed", "The fastest that the port offers", "sdr", "ddr", "qdr", auto)
	widthParam  = cli.Choice("width", "The widest that the port offers", "1x", "4x", "12x", auto)
)

func portCommands() []cli.Command {
	ports := cli.Params{portsParam}
	return []cli.Command{
		{
			Mode: topMode, Syntax: "port show [<ports>] [state <state>] [midplane]", Params: cli.Params{portsParam, stateFilter},
			Flags: map[string]string{"midplane": "Only the links inside the chassis"},
			Help:  "Show the state of the ports", Show: showPorts,
		},
		{
			Mode: topMode, Syntax: "cable-config show [<ports>]", Params: ports, Basis: cli.Known,
			Help: "Show the widths and speeds that ports support, offer and run at", Show: showCableConfig,
		},
		{
			Mode: privilegedMode, Syntax: "port enable <ports>", Params: ports, Help: "Let ports train their links again",
			Do: func(c *cli.Call, sw *chassis.Chassis) error {
				return setPorts(c, sw, func(setting *chassis.PortSetting) { setting.Disabled = false }, func(port chassis.Item) {
					if port.Port.PhysState() == mad.PhysDisabled {
						port.Port.Restart(mad.PhysPolling)
					}
				})
			},
		},
		{
			Mode: privilegedMode, Syntax: "port disable <ports>", Params: ports, Help: "Take ports down, and keep them so",
			Do: func(c *cli.Call, sw *chassis.Chassis) error {
				return setPorts(c, sw, func(setting *chassis.PortSetting) { setting.Disabled = true },
					func(port chassis.Item) { port.Port.Restart(mad.PhysDisabled) })
			},
		},
		{Mode: privilegedMode, Syntax: "port reset <ports>", Params: ports, Help: "Drop links and train them afresh", Do: resetPorts},
		{
			Mode: privilegedMode, Syntax: "port speed set <ports> <speed>", Params: cli.Params{portsParam, speedParam},
			Help: "Limit the speed of ports, and train their links afresh", Do: setPortSpeed,
		},
		{
			Mode: privilegedMode, Syntax: "port width set <ports> <width>", Params: cli.Params{portsParam, widthParam},
			Help: "Limit the width of ports, and train their links afresh", Do: setPortWidth,
		},
		{Mode: topMode, Syntax: "counters show [<ports>]", Params: ports, Help: "Show the ports' traffic and error counters", Do: showCounters},
		{
			Mode: privilegedMode, Syntax: "counters clear <ports>", Params: ports, Help: "Set the counters of ports to zero",
			Do: func(c *cli.Call, _ *chassis.Chassis) error {
				c.Record()
				for _, port := range portsParam.Of(c) {
					for counter := range mad.CounterCount {
						port.Chip.ClearCounter(port.Port, counter)
					}
				}
				return nil
			},
		},
	}
}

// active returns a port's width and speed, which mean something only while its link is up.
func active(port chassis.Item) (width, speed string) {
	if port.Port.State() == mad.PortDown {
		return "-", "-"
	}
	return port.Port.Width().String(), port.Port.Speed().String()
}

func showPorts(c *cli.Call, sw *chassis.Chassis) {
	ports, settings := chosenPorts(c, sw), sw.Config().Ports
	if c.Flag("midplane") {
		ports = midplanePorts(c, sw)
	}
	heading, descriptions := []string{"Port", "State", "Physical", "Width", "Speed", "Chip", "Chip LID", "Chip port", "Setting"}, sw.Config().PortDescriptions
	if len(descriptions) > 0 {
		heading = append(heading, "Description")
	}
	list, inState := c.Table(heading...), map[mad.PortState]int{}
	for _, port := range ports {
		state, node := port.Port.State(), port.Chip.Node()
		inState[state]++
		if stateFilter.Given(c) && !strings.EqualFold(stateFilter.Of(c), state.String()) {
			continue
		}
		name := local(sw, port.Name)
		width, speed := active(port)
		physical := either(node.Powered(), port.Port.PhysState().String(), "no power")
		list.Row([]string{name, state.String(), physical, width, speed, node.Name[strings.LastIndexByte(node.Name, '/')+1:],
			decimal(port.Port.EndPort().LID()), decimal(port.Port.Number()), describeSetting(settings[name]), descriptions[name]}[:len(heading)]...)
	}
	list.OrElse("No port matches.")
	summary := text.Count(len(ports), "port")
	for state := mad.PortActive; state >= mad.PortDown; state-- {
		if inState[state] > 0 {
			summary += fmt.Sprintf(", %d %v", inState[state], state)
		}
	}
	c.Linef("%s", summary)
}

// midplanePorts returns those that were named, and those of each chip with a named panel port; or else all.
func midplanePorts(c *cli.Call, sw *chassis.Chassis) []chassis.Item {
	pins, named := itemsOf(sw.Slots(), chassis.PinItem), portsParam.Of(c)
	if !portsParam.Given(c) {
		return pins
	}
	return slices.DeleteFunc(pins, func(pin chassis.Item) bool {
		return !slices.ContainsFunc(named, func(port chassis.Item) bool {
			return port.Port == pin.Port || port.Kind == chassis.SocketItem && port.Chip == pin.Chip
		})
	})
}

func describeSetting(setting chassis.PortSetting) string {
	words := strings.Fields(either(setting.Disabled, "disabled ", "") + setting.Width.String() + " " + setting.Speed.String())
	return cmp.Or(strings.Join(words, ","), auto)
}

func showCableConfig(c *cli.Call, sw *chassis.Chassis) {
	list := c.Table("Port", "Widths", "Offered", "Width", "Speeds", "Offered", "Speed")
	for _, item := range chosenPorts(c, sw) {
		port := item.Port
		width, speed := active(item)
		list.Row(local(sw, item.Name), port.WidthSupported().String(), port.WidthEnabled().String(), width,
			port.SpeedSupported().String(), port.SpeedEnabled().String(), speed)
	}
	list.OrElse("No board with ports is in.")
}

// setPorts saves a change of settings. enforce then acts on the chip even if the
// setting was so already, because a host tool may have changed the chip since.
func setPorts(c *cli.Call, sw *chassis.Chassis, change func(*chassis.PortSetting), enforce func(chassis.Item)) error {
	err := c.Set(func(config *chassis.Config) {
		for _, port := range portsParam.Of(c) {
			name := local(sw, port.Name)
			setting := config.Ports[name]
			change(&setting)
			put(&config.Ports, name, setting)
		}
	})
	if err != nil {
		return err
	}
	for _, port := range portsParam.Of(c) {
		if port.Chip.Node().Powered() {
			enforce(port)
		}
	}
	return nil
}

func retrain(port chassis.Item) {
	if port.Port.PhysState() != mad.PhysDisabled {
		port.Port.Restart(mad.PhysPolling)
	}
}

func resetPorts(c *cli.Call, sw *chassis.Chassis) error {
	ports := portsParam.Of(c)
	if len(ports) > 0 && !slices.ContainsFunc(ports, func(port chassis.Item) bool { return port.Port.PhysState() != mad.PhysDisabled }) {
		return fmt.Errorf("%s is disabled or has no power; port show says which", local(sw, ports[0].Name))
	}
	c.Record()
	for _, port := range ports {
		retrain(port)
	}
	return nil
}

func setPortSpeed(c *cli.Call, sw *chassis.Chassis) error {
	var limit mad.Speed
	_ = limit.UnmarshalText([]byte(speedParam.Of(c))) // auto leaves it at 0
	for _, port := range portsParam.Of(c) {
		if supported := port.Port.SpeedSupported(); limit&^supported != 0 {
			return fmt.Errorf("%s supports only %v; nothing was changed", local(sw, port.Name), supported)
		}
	}
	return setPorts(c, sw, func(setting *chassis.PortSetting) { setting.Speed = limit }, func(port chassis.Item) {
		port.Port.Enable(port.Port.WidthEnabled(), cmp.Or(limit, port.Port.SpeedSupported()).AndSlower())
		retrain(port)
	})
}

func setPortWidth(c *cli.Call, sw *chassis.Chassis) error {
	var limit mad.Width
	_ = limit.UnmarshalText([]byte(widthParam.Of(c))) // auto leaves it at 0
	for _, port := range portsParam.Of(c) {
		if supported := port.Port.WidthSupported(); limit&^supported != 0 {
			return fmt.Errorf("%s supports only %v; nothing was changed", local(sw, port.Name), supported)
		}
	}
	return setPorts(c, sw, func(setting *chassis.PortSetting) { setting.Width = limit }, func(port chassis.Item) {
		port.Port.Enable(cmp.Or(limit, port.Port.WidthSupported()).AndNarrower(), port.Port.SpeedEnabled())
		retrain(port)
	})
}

func showCounters(c *cli.Call, sw *chassis.Chassis) error {
	ports := chosenPorts(c, sw)
	shown := func(port chassis.Item, counter mad.Counter) string {
		value := port.Chip.Counter(port.Port, counter)
		return fmt.Sprint(value, either(value == counter.Max(), "(full)", ""))
	}
	if len(ports) == 1 {
		list := c.Table()
		for counter := range mad.CounterCount {
			list.Field(counter.String(), shown(ports[0], counter))
		}
		return nil
	}
	list := c.Table("Port", "XmitData", "RcvData", "XmitPackets", "RcvPackets", "Errors")
	for _, port := range ports {
		errors := errorCounters(func(counter mad.Counter) uint64 { return port.Chip.Counter(port.Port, counter) }, anyCount)
		list.Row(local(sw, port.Name), shown(port, mad.XmitData), shown(port, mad.RcvData), shown(port, mad.XmitPackets), shown(port, mad.RcvPackets), cmp.Or(errors, "none"))
	}
	list.OrElse("No board with ports is in.")
	return nil
}
