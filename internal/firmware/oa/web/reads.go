package web

import (
	"fmt"
	"strings"

	"github.com/isrsim/isrsim/chassis/bays"
	"github.com/isrsim/isrsim/cli"
)

// wholeReads are the calls that take no parameter.
var wholeReads = map[string]func(visit) element{
	"getEnclosureInfo":        visit.enclosureInfo,
	"getEnclosureStatus":      func(v visit) element { return enclosureStatus(v.whole(bays.Enclosure)) },
	"getRackName":             func(v visit) element { return text("rackName", v.Config().Enclosure.Rack) },
	"getRackTopology2":        visit.rackTopology,
	"getOaId":                 func(v visit) element { return number("oaId", v.Master().Bay()) },
	"getLcdInfo":              func(visit) element { return lcdInfo() },
	"getLcdStatus":            func(v visit) element { return lcdStatus(v.whole(bays.Enclosure)) },
	"getPowerSubsystemInfo":   func(v visit) element { return powerSubsystemInfo(v.whole(bays.Power)) },
	"getPowerConfigInfo":      visit.powerConfigInfo,
	"getPowerCapConfig":       visit.powerCapConfig,
	"getThermalSubsystemInfo": func(v visit) element { return thermalSubsystemInfo(v.whole(bays.Cooling)) },
}

type bayRead struct {
	kind     bays.Kind
	describe func(bays.State) element
}

// bayReads are the calls that take a bayNumber. With "Array" after its name, each takes a bayArray instead.
func (v visit) bayReads() map[string]bayRead {
	return map[string]bayRead{
		"getBladeInfo":               {bays.Blade, bladeInfo},
		"getBladeStatus":             {bays.Blade, bladeStatus},
		"getBladePortMap":            {bays.Blade, bladePortMap},
		"getBladeMpInfo":             {bays.Blade, bladeProcessorInfo},
		"getBladeThermalInfoArray":   {bays.Blade, bladeThermalInfo},
		"getInterconnectTrayInfo":    {bays.Interconnect, trayInfo},
		"getInterconnectTrayStatus":  {bays.Interconnect, trayStatus},
		"getInterconnectTrayPortMap": {bays.Interconnect, trayPortMap},
		"getOaInfo":                  {bays.Manager, managerInfo},
		"getOaStatus":                {bays.Manager, managerStatus},
		"getOaNetworkInfo":           {bays.Manager, v.managerNetworkInfo},
		"getPowerSupplyInfo":         {bays.Supply, supplyInfo},
		"getPowerSupplyStatus":       {bays.Supply, supplyStatus},
		"getFanInfo":                 {bays.Fan, fanInfo},
	}
}

var sensorTypes = map[string]bays.Kind{
	"SENSOR_TYPE_BLADE": bays.Blade, "SENSOR_TYPE_INTERCONNECT": bays.Interconnect, "SENSOR_TYPE_OA": bays.Manager, "SENSOR_TYPE_ENC": bays.Enclosure,
}

// read answers a call that changes nothing.
func (v visit) read(c call) ([]element, error) {
	name, reads := c.name(), v.bayReads()
	if describe, known := wholeReads[name]; known {
		return []element{describe(v)}, nil
	}
	if read, known := reads[name]; known {
		return v.readBays(read, c.Bay)
	}
	if read, known := reads[strings.TrimSuffix(name, "Array")]; known {
		items, err := v.readBays(read, c.Bays...)
		if err != nil {
			return nil, err
		}
		return []element{group(items[0].XMLName.Local+"Array", items...)}, nil
	}
	switch name {
	case "getFanZoneArray":
		if err := checkBays(c.Bays, len(fanZones)); err != nil {
			return nil, err
		}
		return []element{group("fanZoneArray", cli.Each(c.Bays, v.fanZone)...)}, nil
	case "getThermalInfo":
		kind, known := sensorTypes[c.SensorType]
		if !known {
			return nil, fmt.Errorf("%.40q is not a sensorType", c.SensorType)
		}
		return v.readBays(bayRead{kind, func(s bays.State) element { return thermalInfo(c.SensorType, s) }}, cli.Either(kind == bays.Enclosure, 1, c.Bay))
	}
	return nil, fmt.Errorf("method '%.60s' is not implemented", name)
}

func (v visit) readBays(read bayRead, numbers ...int) ([]element, error) {
	all := bays.Of(v.Chassis, read.kind)
	if err := checkBays(numbers, len(all)); err != nil {
		return nil, err
	}
	return cli.Each(numbers, func(number int) element { return read.describe(all[number-1].Read()) }), nil
}

// maxBays bounds the time that one call spends on the model's goroutine.
const maxBays = 64

func checkBays(numbers []int, count int) error {
	if len(numbers) == 0 || len(numbers) > maxBays {
		return fmt.Errorf("a bayArray has from 1 to %d bays", maxBays)
	}
	for _, number := range numbers {
		if number < 1 || number > count {
			return fmt.Errorf("invalid bay number %d: the bays are 1 to %d", number, count)
		}
	}
	return nil
}
