package web

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/chassis/bays"
	"github.com/isrsim/isrsim/cli"
)

// control returns the commands that carry out a call. A client's text goes into them only as one quoted word.
type control func(visit, call) ([]string, error)

// controlOf returns a call's control, or nil for a call that changes nothing, and the level that it needs.
func controlOf(c call, caller chassis.Account) (control, chassis.Level) {
	switch name := c.name(); {
	case name == "setUserPassword" && c.Username == caller.Name:
		return func(visit, call) ([]string, error) { return commandOf("set password", c.Password) }, chassis.Guest
	case accountControls[name] != nil:
		return accountControls[name], chassis.Privileged
	case settingControls[name] != nil:
		return settingControls[name], chassis.Admin
	default:
		return controls[name], chassis.Admin
	}
}

var controls = map[string]control{
	"setBladePower":            onPart(bays.Blade, pressPowerButton),
	"setBladeOneTimeBoot":      onPart(bays.Blade, bootOnce),
	"setBladeOneTimeBootEx":    onPart(bays.Blade, bootOnce),
	"setInterconnectTrayPower": onPart(bays.Interconnect, switchModule),
	"resetInterconnectTray":    onPart(bays.Interconnect, func(bays.State, call) (string, error) { return "restart interconnect %d", nil }),
	"setBladeUid":              onPart(bays.Blade, setUID("set server uid %d ")),
	"setInterconnectTrayUid":   onPart(bays.Interconnect, setUID("set interconnect uid %d ")),
	"setOaUid":                 onPart(bays.Manager, setUID("set oa uid %d ")),
	"setEnclosureUid": func(v visit, c call) ([]string, error) {
		command, err := setUID("set enclosure uid ")(v.whole(bays.Enclosure), c)
		return []string{command}, err
	},
	"oaManualFailover":   func(visit, call) ([]string, error) { return []string{"force takeover"}, nil },
	"setPowerConfigInfo": setPowerConfig,
	// OpenHPI clears the cap whenever it sets a limit.
	"setPowerCapConfig": func(_ visit, c call) ([]string, error) {
		if c.PowerCap != 0 {
			return nil, errors.New("dynamic power capping is not modelled; set a powerCeiling with setPowerConfigInfo")
		}
		return nil, nil
	},
}

// onPart makes a control for the part in a call's bay. choose returns the command, with a verb in place of the bay's number.
func onPart(kind bays.Kind, choose func(bays.State, call) (string, error)) control {
	return func(v visit, c call) ([]string, error) {
		all := bays.Of(v.Chassis, kind)
		if err := checkBays([]int{c.Bay}, len(all)); err != nil {
			return nil, err
		}
		part := all[c.Bay-1].Read()
		if !part.Present {
			return nil, fmt.Errorf("bay %d has no part of its own", c.Bay)
		}
		command, err := choose(part, c)
		return []string{fmt.Sprintf(command, c.Bay)}, err
	}
}

func pressPowerButton(blade bays.State, c call) (string, error) {
	switch c.Power {
	case "MOMENTARY_PRESS":
		return cli.Either(blade.On, "poweroff server %d", "poweron server %d"), nil
	case "PRESS_AND_HOLD":
		return "poweroff server %d force", nil
	case "COLD_BOOT", "RESET":
		if !blade.On {
			return "", fmt.Errorf("blade %d is powered off", blade.Number)
		}
		return "reboot server %d force", nil
	}
	return "", fmt.Errorf("%.40q is not a power control: use MOMENTARY_PRESS, PRESS_AND_HOLD, COLD_BOOT or RESET", c.Power)
}

var bootWords = map[string]string{
	"PXE": "pxe", "ONE_TIME_BOOT_NO_CHANGE": "normal", "ONE_TIME_BOOT_FLOPPY": "floppy", "ONE_TIME_BOOT_CD": "cd", "ONE_TIME_BOOT_HARD_DRIVE": "hdd",
}

func bootOnce(_ bays.State, c call) (string, error) {
	choice := cli.Either(c.BootAgent == "NORMAL_BOOT_OS", c.BootDevice, c.BootAgent)
	if bootWords[choice] == "" {
		return "", fmt.Errorf("a blade cannot boot from %.40q", choice)
	}
	return "set server boot once " + bootWords[choice] + " %d", nil
}

func switchModule(_ bays.State, c call) (string, error) {
	on, err := truthOf("on", c.On)
	return cli.Either(on, "poweron interconnect %d", "poweroff interconnect %d"), err
}

func truthOf(parameter, value string) (bool, error) {
	truth, err := strconv.ParseBool(strings.TrimSpace(value))
	if err != nil {
		return false, fmt.Errorf("the parameter '%s' must be true or false", parameter)
	}
	return truth, nil
}

func setUID(command string) func(bays.State, call) (string, error) {
	return func(s bays.State, c call) (string, error) {
		on, known := map[string]bool{"UID_CMD_ON": true, "UID_CMD_OFF": false, "UID_CMD_TOGGLE": !s.UID}[c.UID]
		if !known {
			return "", fmt.Errorf("%.40q is not a UID control: use UID_CMD_ON, UID_CMD_OFF or UID_CMD_TOGGLE", c.UID)
		}
		return command + cli.Either(on, "on", "off"), nil
	}
}

// powerModeWords are the CLI's words for SOAP's. OpenHPI sends a mode's number in place of its name.
var powerModeWords = map[string]string{
	powerModes[chassis.NotRedundant]: "notredundant", "1": "notredundant",
	powerModes[chassis.ACRedundant]: "redundant", "2": "redundant",
	powerModes[chassis.SupplyRedundant]: "powersupply", "3": "powersupply",
}

func setPowerConfig(_ visit, c call) ([]string, error) {
	mode, known := powerModeWords[c.PowerMode]
	ceiling, err := strconv.ParseUint(strings.TrimSpace(c.PowerCeiling), 10, 31)
	switch {
	case !known:
		return nil, fmt.Errorf("%.40q is not a redundancyMode: use NON_REDUNDANT, AC_REDUNDANT or POWER_SUPPLY_REDUNDANT", c.PowerMode)
	case err != nil:
		return nil, errors.New("the parameter 'powerCeiling' must be a number of watts, or 0 for no limit")
	}
	// The limit goes first, because it alone can be refused.
	limit := cli.Either(ceiling == 0, "off", strconv.FormatUint(ceiling, 10))
	return []string{"set power limit " + limit, "set power mode " + mode, "set power savings " + cli.Either(c.PowerSaver, "on", "off")}, nil
}
