package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/ib/mad"
)

// auto lifts a limit on width or speed.
const auto = "auto"

var (
	stateFilter = choice("state", "Only ports in this logical state", "down", "init", "armed", "active")
	speedParam  = choice("speed", "The fastest that the port offers", "sdr", "ddr", "qdr", auto)
	widthParam  = choice("width", "The widest that the port offers", "1x", "4x", "12x", auto)
)

func portCommands() []command {
	ports := params{portsParam}
	return []command{
		{
			mode: topMode, syntax: "port show [<ports>] [state <state>] [midplane]", params: params{portsParam, stateFilter},
			flags: map[string]string{"midplane": "Only the links inside the chassis"},
			help:  "Show the state of the ports", do: showPorts,
		},
		{
			mode: topMode, syntax: "cable-config show [<ports>]", params: ports, basis: known,
			help: "Show the widths and speeds that ports support, offer and run at", do: showCableConfig,
		},
		{
			mode: privilegedMode, syntax: "port enable <ports>", params: ports, help: "Let ports train their links again",
			do: func(c *call, sw *chassis.Chassis) error {
				return setPorts(c, sw, func(setting *chassis.PortSetting) { setting.Disabled = false }, func(port chassis.Item) {
					if port.Port.PhysState() == mad.PhysDisabled {
						port.Port.Restart(mad.PhysPolling)
					}
				})
			},
		},
		{
			mode: privilegedMode, syntax: "port disable <ports>", params: ports, help: "Take ports down, and keep them so",
			do: func(c *call, sw *chassis.Chassis) error {
				return setPorts(c, sw, func(setting *chassis.PortSetting) { setting.Disabled = true },
					func(port chassis.Item) { port.Port.Restart(mad.PhysDisabled) })
			},
		},
		{mode: privilegedMode, syntax: "port reset <ports>", params: ports, help: "Drop links and train them afresh", do: resetPorts},
		{
			mode: privilegedMode, syntax: "port speed set <ports> <speed>", params: params{portsParam, speedParam},
			help: "Limit the speed of ports, and train their links afresh", do: setPortSpeed,
		},
		{
			mode: privilegedMode, syntax: "port width set <ports> <width>", params: params{portsParam, widthParam},
			help: "Limit the width of ports, and train their links afresh", do: setPortWidth,
		},
		{mode: topMode, syntax: "counters show [<ports>]", params: ports, help: "Show the ports' traffic and error counters", do: showCounters},
		{
			mode: privilegedMode, syntax: "counters clear <ports>", params: ports, help: "Set the counters of ports to zero",
			do: func(c *call, _ *chassis.Chassis) error {
				c.record()
				for _, port := range portsParam.of(c) {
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

func showPorts(c *call, sw *chassis.Chassis) error {
	ports, settings := chosenPorts(c, sw), sw.Config().Ports
	if c.flag("midplane") {
		ports = midplanePorts(c, sw)
	}
	heading, descriptions := []string{"Port", "State", "Physical", "Width", "Speed", "Chip", "Chip LID", "Chip port", "Setting"}, sw.Config().PortDescriptions
	if len(descriptions) > 0 {
		heading = append(heading, "Description")
	}
	list, inState := c.table(heading...), map[mad.PortState]int{}
	for _, port := range ports {
		state, node := port.Port.State(), port.Chip.Node()
		inState[state]++
		if stateFilter.given(c) && !strings.EqualFold(stateFilter.of(c), state.String()) {
			continue
		}
		name := local(sw, port.Name)
		width, speed := active(port)
		physical := either(node.Powered(), port.Port.PhysState().String(), "no power")
		list.row([]string{name, state.String(), physical, width, speed, node.Name[strings.LastIndexByte(node.Name, '/')+1:],
			decimal(port.Port.EndPort().LID()), decimal(port.Port.Number()), describeSetting(settings[name]), descriptions[name]}[:len(heading)]...)
	}
	list.orElse("No port matches.")
	summary := text.Count(len(ports), "port")
	for state := mad.PortActive; state >= mad.PortDown; state-- {
		if inState[state] > 0 {
			summary += fmt.Sprintf(", %d %v", inState[state], state)
		}
	}
	c.linef("%s", summary)
	return nil
}

// midplanePorts returns those that were named, and those of each chip with a named panel port; or else all.
func midplanePorts(c *call, sw *chassis.Chassis) []chassis.Item {
	pins, named := itemsOf(sw.Slots(), chassis.PinItem), portsParam.of(c)
	if !portsParam.given(c) {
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

func showCableConfig(c *call, sw *chassis.Chassis) error {
	list := c.table("Port", "Widths", "Offered", "Width", "Speeds", "Offered", "Speed")
	for _, item := range chosenPorts(c, sw) {
		port := item.Port
		width, speed := active(item)
		list.row(local(sw, item.Name), port.WidthSupported().String(), port.WidthEnabled().String(), width,
			port.SpeedSupported().String(), port.SpeedEnabled().String(), speed)
	}
	list.orElse("No board with ports is in.")
	return nil
}

// setPorts saves a change of settings. enforce then acts on the chip even if the
// setting was so already, because a host tool may have changed the chip since.
func setPorts(c *call, sw *chassis.Chassis, change func(*chassis.PortSetting), enforce func(chassis.Item)) error {
	if err := c.configure(func(config *chassis.Config) error {

		for _, port := range portsParam.of(c) {
			name := local(sw, port.Name)
			setting := config.Ports[name]
			change(&setting)
			put((*map[string]chassis.PortSetting)(&config.Ports), name, setting)
		}
		return nil
	}); err != nil {
		return err
	}
	for _, port := range portsParam.of(c) {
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

func resetPorts(c *call, sw *chassis.Chassis) error {
	ports := portsParam.of(c)
	if len(ports) > 0 && !slices.ContainsFunc(ports, func(port chassis.Item) bool { return port.Port.PhysState() != mad.PhysDisabled }) {
		return fmt.Errorf("%s is disabled or has no power; port show says which", local(sw, ports[0].Name))
	}
	c.record()
	for _, port := range ports {
		retrain(port)
	}
	return nil
}

func setPortSpeed(c *call, sw *chassis.Chassis) error {
	var limit mad.Speed
	_ = limit.UnmarshalText([]byte(speedParam.of(c))) // auto leaves it at 0
	for _, port := range portsParam.of(c) {
		if supported := port.Port.SpeedSupported(); limit&^supported != 0 {
			return fmt.Errorf("%s supports only %v; nothing was changed", local(sw, port.Name), supported)
		}
	}
	return setPorts(c, sw, func(setting *chassis.PortSetting) { setting.Speed = limit }, func(port chassis.Item) {
		port.Port.Enable(port.Port.WidthEnabled(), cmp.Or(limit, port.Port.SpeedSupported()).AndSlower())
		retrain(port)
	})
}

func setPortWidth(c *call, sw *chassis.Chassis) error {
	var limit mad.Width
	_ = limit.UnmarshalText([]byte(widthParam.of(c))) // auto leaves it at 0
	for _, port := range portsParam.of(c) {
		if supported := port.Port.WidthSupported(); limit&^supported != 0 {
			return fmt.Errorf("%s supports only %v; nothing was changed", local(sw, port.Name), supported)
		}
	}
	return setPorts(c, sw, func(setting *chassis.PortSetting) { setting.Width = limit }, func(port chassis.Item) {
		port.Port.Enable(cmp.Or(limit, port.Port.WidthSupported()).AndNarrower(), port.Port.SpeedEnabled())
		retrain(port)
	})
}

func showCounters(c *call, sw *chassis.Chassis) error {
	ports := chosenPorts(c, sw)
	shown := func(port chassis.Item, counter mad.Counter) string {
		value := port.Chip.Counter(port.Port, counter)
		return fmt.Sprint(value, either(value == counter.Max(), "(full)", ""))
	}
	if len(ports) == 1 {
		list := c.table()
		for counter := range mad.CounterCount {
			list.field(counter.String(), shown(ports[0], counter))
		}
		return nil
	}
	list := c.table("Port", "XmitData", "RcvData", "XmitPackets", "RcvPackets", "Errors")
	for _, port := range ports {
		errors := errorCounters(func(counter mad.Counter) uint64 { return port.Chip.Counter(port.Port, counter) }, anyCount)
		list.row(local(sw, port.Name), shown(port, mad.XmitData), shown(port, mad.RcvData), shown(port, mad.XmitPackets), shown(port, mad.RcvPackets), cmp.Or(errors, "none"))
	}
	list.orElse("No board with ports is in.")
	return nil
}
