package cli

import (
	"fmt"
	"strings"
	"time"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/sensors"
)

func environmentCommands() []command {
	return []command{
		{mode: topMode, syntax: "temperature show", help: "Show the temperatures and their limits", basis: known, do: showTemperatures},
		{mode: topMode, syntax: "fans show", help: "Show the speed of each fan", fits: has(hwprofiles.FanUnit), do: showFans},
		{mode: topMode, syntax: "power show", help: "Show the supplies, the load and the budget", fits: has(hwprofiles.PSU), do: showPower},
		{
			mode: topMode, syntax: "sensors show [<slot>]", params: params{slotParam}, help: "Show every sensor",
			do: func(c *call, sw *chassis.Chassis) error {
				all, list := sw.Sensors(), c.table("Sensor", "Reading", "State")
				if slotParam.given(c) {
					all = slotParam.of(c).Sensors()
				}
				for _, sensor := range all {
					list.row(local(sw, sensor.Name), reading(sensor), string(sensor.State))
				}
				list.orElse("There are no sensors here.")
				return nil
			},
		},
		{
			mode: topMode, syntax: "alarms show", help: "Show what is wrong now",
			do: func(c *call, sw *chassis.Chassis) error {
				list := c.table("Since", "Severity", "Source", "Alarm")
				for _, alarm := range sw.Alarms() {
					list.row(alarm.Since.Format(time.DateTime), string(alarm.Severity), local(sw, alarm.Source), alarm.Text)
				}
				list.orElse("No alarms.")
				return nil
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

func showTemperatures(c *call, sw *chassis.Chassis) error {
	limits := map[string]*hwprofiles.Heat{}
	for _, slot := range sw.Slots() {
		if part := slot.Connected(); part != nil {
			limits[slot.Name()+"/temp"] = part.Model.Heat
		}
	}
	list := c.table("Sensor", "Temperature", "State", "Warning", "Alarm", "Shutdown")
	for _, sensor := range sw.Sensors() {
		name := local(sw, strings.TrimSuffix(sensor.Name, "/temp"))
		if heat := limits[sensor.Name]; heat != nil {
			list.row(name, reading(sensor), string(sensor.State), fmt.Sprint(heat.WarningCelsius), fmt.Sprint(heat.AlarmCelsius), fmt.Sprint(heat.ShutdownCelsius))
		} else if sensor.Unit == sensors.Celsius {
			list.row(name, reading(sensor), string(sensor.State))
		}
	}
	return nil
}

func showFans(c *call, sw *chassis.Chassis) error {
	list := c.table("Fan", "Speed", "State")
	for _, slot := range sw.Slots(hwprofiles.FanUnit) {
		if slot.Connected() == nil {
			list.row(slotName(slot), "-", string(slot.Condition()))
		}
		for _, sensor := range slot.Sensors() {
			if sensor.Unit == sensors.RPM {
				list.row(local(sw, sensor.Name), reading(sensor), string(sensor.State))
			}
		}
	}
	c.linef("The fans are driven at %.0f%% of their full speed.", 100*sw.FanDuty())
	return nil
}

func showPower(c *call, sw *chassis.Chassis) error {
	list := c.table("Supply", "Part", "State", "Output", "Capacity")
	for _, slot := range sw.Slots(hwprofiles.PSU) {
		if slot.Connected() == nil {
			list.row(slotName(slot), "-", string(slot.Condition()), "-", "-")
		}
		for _, sensor := range slot.Sensors() {
			if sensor.Unit == sensors.Watts {
				model := slot.Part().Model
				list.row(slotName(slot), model.Model, string(slot.Condition()), reading(sensor), fmt.Sprintf("%.0f W", model.SupplyWatts))
			}
		}
	}
	c.linef("")
	power, totals := sw.Power(), c.table()
	totals.field("load", fmt.Sprintf("%.0f W", power.LoadWatts))
	totals.field("budgeted", fmt.Sprintf("%.0f W", power.BudgetWatts))
	totals.field("capacity", fmt.Sprintf("%.0f W", power.CapacityWatts))
	totals.field("redundant", either(power.Redundant, "yes", "no"))
	return nil
}
