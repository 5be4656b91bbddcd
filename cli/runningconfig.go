package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/base/text"
)

func runningConfigCommands() []command {
	inConfig := []*mode{configMode}
	return []command{
		{mode: privilegedMode, also: inConfig, syntax: "running-config show", help: "Show every setting, without passwords and keys", do: func(c *call, sw *chassis.Chassis) error {
			shown, err := withoutSecrets(sw.Config())
			data, encodingErr := json.Marshal(shown)
			listSettings(c.table(), "", data)
			return cmp.Or(err, encodingErr)
		}},
		{
			mode: privilegedMode, also: inConfig, syntax: "running-config show commands [secrets]", added: true, do: showAsCommands,
			flags: map[string]string{"secrets": "With password hashes, keys and passphrases, for another switch"},
			help:  "Show the settings as commands that can be pasted or imported",
		},
		{mode: privilegedMode, also: inConfig, syntax: "running-config export <file>", params: params{fileParam}, help: "Write every setting, with its secrets, to the file area", do: exportConfig, drafting: forbidden},
		{mode: privilegedMode, also: inConfig, syntax: "running-config import <file>", params: params{fileParam}, help: "Replace every setting by those of an export, or of a file of commands", run: readImport, do: applySettings},
		{mode: privilegedMode, also: inConfig, syntax: "factory-default", help: "Go back to the factory settings, and restart the management", run: confirming(factoryWarning), do: restoreFactory},
	}
}

func showAsCommands(c *call, sw *chassis.Chassis) (err error) {
	config := sw.Config()
	if !c.flag("secrets") {
		config, err = withoutSecrets(config)
	}
	c.lines(strings.Join(asCommands(config, sw.FactoryConfig()), "\n"))
	return err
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
	case string(value) == decimal(hiddenKey):
		list.field(name, hidden)
	case string(value) == "0" && strings.HasSuffix(last, "_key"):
		list.field(name, "none")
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

func exportConfig(c *call, sw *chassis.Chassis) error {
	data, err := sw.ExportConfig()
	if err != nil {
		return err
	}
	return c.recordUnless(sw.Files().Write(fileParam.of(c), data))
}

func readImport(c *call) error {
	data, err := c.fetch()
	if err != nil {
		return err
	}
	var imported chassis.Config
	if err := c.world(func(sw *chassis.Chassis) (err error) {
		if file, _ := text.OfFile(data); strings.HasPrefix(strings.TrimSpace(file), "{") || !strings.Contains(file, beginLine) {
			imported, err = sw.ParseExport(data)
		} else {
			imported, err = c.session.readCommands(file)
		}
		return err
	}); err != nil {
		return fmt.Errorf("%s was not imported: %w", fileParam.of(c), err)
	}
	if err := c.confirm("Every setting and account is replaced."); err != nil {
		return err
	}
	return c.chooseSettings(imported)
}

// chooseSettings keeps the settings that applySettings is to put into effect.
func (c *call) chooseSettings(config chassis.Config) (err error) {
	c.Settings, err = json.Marshal(config)
	return err
}

func applySettings(c *call, _ *chassis.Chassis) error {
	var config chassis.Config
	if err := json.Unmarshal(c.Settings, &config); err != nil {
		return err
	}
	return c.replaceSettings(config)
}

const factoryWarning = "Every setting and account returns to its factory value, and all logins end. Files, software and the event log stay."

func confirming(warning string) func(*call) error {
	return func(c *call) error { return c.confirm(warning) }
}

func restoreFactory(c *call, sw *chassis.Chassis) error {
	err := c.replaceSettings(sw.FactoryConfig())
	if err == nil {
		c.linef("Factory settings are restored. Restarting the management.")
		sw.ResetSoon(hwprofiles.ResetManagement)
	}
	return err
}

func (c *call) replaceSettings(with chassis.Config) error {
	return c.configure(func(config *chassis.Config) error {
		*config = with
		return nil
	})
}
