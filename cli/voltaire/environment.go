package voltaire

import (
	"fmt"
	"strings"
	"time"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/cli"
	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/sensors"
)

func environmentCommands() []cli.Command {
	return []cli.Command{
		{Mode: topMode, Syntax: "temperature show", Help: "Show the temperatures and their limits", Basis: cli.Known, Show: showTemperatures},
		{Mode: topMode, Syntax: "fans show", Help: "Show the speed of each fan", Fits: has(hwprofiles.FanUnit), Show: showFans},
		{Mode: topMode, Syntax: "power show", Help: "Show the supplies, the load and the budget", Fits: has(hwprofiles.PSU), Show: showPower},
		{
			Mode: topMode, Syntax: "sensors show [<slot>]", Params: cli.Params{slotParam}, Help: "Show every sensor",
			Show: func(c *cli.Call, sw *chassis.Chassis) {
				all, list := sw.Sensors(), c.Table("Sensor", "Reading", "State")
				if slotParam.Given(c) {
					all = slotParam.Of(c).Sensors()
				}
				for _, sensor := range all {
					list.Row(local(sw, sensor.Name), reading(sensor), string(sensor.State))
				}
				list.OrElse("There are no sensors here.")
			},
		},
		{
			Mode: topMode, Syntax: "alarms show", Help: "Show what is wrong now",
			Show: func(c *cli.Call, sw *chassis.Chassis) {
				list := c.Table("Since", "Severity", "Source", "Alarm")
				for _, alarm := range sw.Alarms() {
					list.Row(alarm.Since.Format(time.DateTime), string(alarm.Severity), local(sw, alarm.Source), alarm.Text)
				}
				list.OrElse("No alarms.")
			},
		},
	}
}

func reading(sensor chassis.Sensor) string {
	switch {
	case sensor.Unit != sensors.Celsius:
		return fmt.Sprintf("%.0f %s", sensor.Value, sensor.Unit)
	case sensor.State == sensors.Failed:
		return "no reading"
	default:
		return fmt.Sprintf("%.1f %s", sensor.Value, sensor.Unit)
	}
}

func showTemperatures(c *cli.Call, sw *chassis.Chassis) {
	limits := map[string]*hwprofiles.Heat{}
	for _, slot := range sw.Slots() {
		if part := slot.Connected(); part != nil {
			limits[slot.Name()+"/temp"] = part.Model.Heat
		}
	}
	list := c.Table("Sensor", "Temperature", "State", "Warning", "Alarm", "Shutdown")
	for _, sensor := range sw.Sensors() {
		name := local(sw, strings.TrimSuffix(sensor.Name, "/temp"))
		if heat := limits[sensor.Name]; heat != nil {
			list.Row(name, reading(sensor), string(sensor.State), fmt.Sprint(heat.WarningCelsius), fmt.Sprint(heat.AlarmCelsius), fmt.Sprint(heat.ShutdownCelsius))
		} else if sensor.Unit == sensors.Celsius {
			list.Row(name, reading(sensor), string(sensor.State))
		}
	}
}

func showFans(c *cli.Call, sw *chassis.Chassis) {
	list := c.Table("Fan", "Speed", "State")
	for _, slot := range sw.Slots(hwprofiles.FanUnit) {
		if slot.Connected() == nil {
			list.Row(slotName(slot), "-", string(slot.Condition()))
		}
		for _, sensor := range slot.Sensors() {
			if sensor.Unit == sensors.RPM {
				list.Row(local(sw, sensor.Name), reading(sensor), string(sensor.State))
			}
		}
	}
	c.Linef("The fans are driven at %.0f%% of their full speed.", 100*sw.FanDuty())
}

func showPower(c *cli.Call, sw *chassis.Chassis) {
	list := c.Table("Supply", "Part", "State", "Output", "Capacity")
	for _, slot := range sw.Slots(hwprofiles.PSU) {
		if slot.Connected() == nil {
			list.Row(slotName(slot), "-", string(slot.Condition()), "-", "-")
		}
		for _, sensor := range slot.Sensors() {
			if sensor.Unit == sensors.Watts {
				model := slot.Part().Model
				list.Row(slotName(slot), model.Model, string(slot.Condition()), reading(sensor), fmt.Sprintf("%.0f W", model.SupplyWatts))
			}
		}
	}
	c.Linef("")
	power, totals := sw.Power(), c.Table()
	totals.Field("load", fmt.Sprintf("%.0f W", power.LoadWatts))
	totals.Field("budgeted", fmt.Sprintf("%.0f W", power.BudgetWatts))
	totals.Field("capacity", fmt.Sprintf("%.0f W", power.CapacityWatts))
	totals.Field("redundant", either(power.Redundant, "yes", "no"))
}
