package cli

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/hwprofiles"
)

func runningConfigCommands() []command {
	inConfig := []*mode{configMode}
	return []command{
		{mode: privilegedMode, also: inConfig, syntax: "running-config show", help: "Show every setting, without passwords and keys", do: func(c *call, sw *chassis.Chassis) error {
			data, err := json.Marshal(sw.Config())
			listSettings(c.table(), "", data)
			return err
		}},
		{mode: privilegedMode, also: inConfig, syntax: "running-config export <file>", params: params{fileParam}, help: "Write every setting, with its secrets, to the file area", run: exportConfig},
		{mode: privilegedMode, also: inConfig, syntax: "running-config import <file>", params: params{fileParam}, help: "Replace every setting by those of an export", run: importConfig},
		{mode: privilegedMode, also: inConfig, syntax: "factory-default", help: "Go back to the factory settings, and restart the management", run: restoreFactory},
	}
}

// listSettings prints one line for each value in a piece of JSON.
func listSettings(list *grid, name string, value json.RawMessage) {
	var group map[string]json.RawMessage
	var items []json.RawMessage
	var number uint64
	last := name[strings.LastIndex(name, ".")+1:]
	switch {
	case slices.Contains([]string{"null", `""`, "[]", "{}"}, string(value)):
		list.field(name, "none")
	case strings.Contains(last, "pass"), strings.HasSuffix(last, "_key"):
		list.field(name, either(string(value) == "0", "none", "(hidden)"))
	case (last == "pkey" || last == "subnet_prefix") && json.Unmarshal(value, &number) == nil:
		list.field(name, fmt.Sprintf("%#04x", number))
	case json.Unmarshal(value, &group) == nil:
		for _, key := range slices.Sorted(maps.Keys(group)) {
			listSettings(list, strings.TrimPrefix(name+"."+key, "."), group[key])
		}
	case json.Unmarshal(value, &items) == nil:
		for index, item := range items {
			listSettings(list, name+"."+strconv.Itoa(index+1), item)
		}
	default:
		shown := string(value)
		_ = json.Unmarshal(value, &shown) // a number or a truth value stays as it is written
		list.field(name, shown)
	}
}

// exportConfig writes outside the world, because the file area may be busy with a large upload.
func exportConfig(c *call) error {
	var data []byte
	err := c.world(func(sw *chassis.Chassis) (err error) {
		data, err = sw.ExportConfig()
		return err
	})
	if err != nil {
		return err
	}
	if err := c.session.sw.chassis.Files().Write(fileParam.of(c), data); err != nil {
		return err
	}
	return c.world(func(*chassis.Chassis) error {
		c.record()
		return nil
	})
}

func importConfig(c *call) error {
	data, err := c.fetch()
	if err != nil {
		return err
	}
	var imported chassis.Config
	if err := c.world(func(sw *chassis.Chassis) (err error) {
		imported, err = sw.ParseExport(data)
		return err
	}); err != nil {
		return fmt.Errorf("%s was not imported: %w", fileParam.of(c), err)
	}
	if err := c.confirm("Every setting and account is replaced."); err != nil {
		return err
	}
	return c.world(func(*chassis.Chassis) error { return c.replaceSettings(imported) })
}

func restoreFactory(c *call) error {
	if err := c.confirm("Every setting and account returns to its factory value, and all logins end. Files, software and the event log stay."); err != nil {
		return err
	}
	return c.world(func(sw *chassis.Chassis) error {
		err := c.replaceSettings(sw.FactoryConfig())
		if err == nil {
			c.linef("Factory settings are restored. Restarting the management.")
			sw.ResetSoon(hwprofiles.ResetManagement)
		}
		return err
	})
}

func (c *call) replaceSettings(with chassis.Config) error {
	return c.configure(func(config *chassis.Config) error {
		*config = with
		return nil
	})
}
